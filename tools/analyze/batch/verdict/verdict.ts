import type { Report, Variant } from '../../../model/report.js';
import { onQuestion } from './answer.js';
import { capacityVerdict } from './capacity.js';
import { highlightOf, onCulprit, onWorkingTree } from './details.js';
import { unjudgedClause } from './phrases.js';
import { onRanking } from './ranking.js';
import { holdsUp, isJudged, type Judging, standingsOf } from '../../judge/ranking.js';
import { sweepVerdict, trendVerdict } from './sweep.js';

function withoutRuns(variants: readonly Variant[]): Report['verdict'] {
  const reason =
    variants.flatMap((variant) => variant.runs).find((run) => run.problem)?.problem ??
    variants.find((variant) => variant.skipped)?.skipped;
  return { text: `No run completed, so there is no verdict. ${reason?.split('\n')[0] ?? ''}`.trim(), winner: null };
}

type Totals = Report['verdict'] & { answersQuestion?: boolean };

function underOneLoad(judging: Judging): Totals {
  const standings = standingsOf(judging.variants, judging);
  const { winner } = standings;
  const answer = onQuestion(standings, judging);
  const sentences = answer.length > 0 ? answer : onRanking(standings, judging);
  return {
    text: `${sentences.join('. ')}${unjudgedClause(judging.variants)}.`,
    winner: winner && holdsUp(winner) ? winner.name : null,
    answersQuestion: answer.length > 0,
  };
}

function totalsOf(fields: readonly Variant[][], setting: string | null, judging: Judging): Totals {
  const { variants } = judging;
  const judged = variants.filter(isJudged);
  if (judging.metric.name === 'capacity') return capacityVerdict(variants, judging);
  if (setting === null || judged.length === 1) return underOneLoad(judging);
  if (judged.every((variant) => variant.group === judged[0]!.group)) return trendVerdict(variants, setting, judging);
  if (fields.some((field) => field.filter(isJudged).length > 1))
    return sweepVerdict(variants, fields, setting, judging);
  return {
    text: `No two variants completed a run at the same value of ${setting}, so none can be compared.`,
    winner: null,
  };
}

/** `fields` holds the variants that are compared with each other: all of them, or those at each swept value. */
export function verdictOf(fields: readonly Variant[][], setting: string | null, judging: Judging): Report['verdict'] {
  if (!judging.variants.some(isJudged)) return withoutRuns(judging.variants);
  const { text, winner, answersQuestion } = totalsOf(fields, setting, judging);
  const highlight = highlightOf(judging);
  const opens = highlight?.opens && !answersQuestion && setting === null;
  const overall =
    highlight?.variant.budget === 'missed'
      ? text
      : `${judging.variants.length > 1 ? 'Over all requests' : 'In all'}, ${text.replace(/^No variant/, 'no variant')}`;
  const parts = [
    onWorkingTree(judging),
    ...(opens ? [highlight.text, overall] : [text, highlight?.text]),
    onCulprit(judging, highlight?.opens ? highlight.variant : undefined),
  ];
  return { text: parts.filter(Boolean).join(' '), winner };
}
