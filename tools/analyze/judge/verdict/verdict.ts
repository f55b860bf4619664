// Chooses what a verdict states. text/report/ has the sentences.
import type { Comparison } from '../../../model/comparison.js';
import type { Finding } from '../../../model/findings.js';
import { isFinished } from '../../../model/metrics.js';
import type { Report, Variant } from '../../../model/report.js';
import { clip } from '../../../text/report/brief.js';
import { fitAnswer } from '../../../text/report/fit.js';
import { ifRoom, type Statement } from '../../../text/report/verdict.js';
import { lossInWords } from '../../losses.js';
import { holdsUp, isJudged, type Judging, rankVariants } from '../ranking.js';
import { onCapacities } from './capacity.js';
import { highlight } from './changes.js';
import { fewestRuns, listNames, onLeaks } from './facts.js';
import { onQuestion } from './question.js';
import { onRegression } from './regression.js';
import { onStandings, unfinished } from './standings.js';
import { onSweep, onTrend, winningGroup } from './sweep.js';

interface Totals {
  statements: Statement[];
  winner: string | null;
  /** It answers the scenario's own question, so nothing comes before it. */
  comesFirst?: boolean;
}

interface Batch extends Pick<Report, 'against'> {
  /** The variants that are compared with each other: all of them, or those at each swept value. */
  fields: readonly Variant[][];
  setting: string | null;
  baselineComparisons: readonly Comparison[];
}

type Tally = Extract<Statement, { kind: 'tally' }>;

/** The statements that show a reader each kind of trouble. Where a verdict has none of them, the tally stands in. */
const toldBy: Partial<Record<Tally['trouble'], Statement['kind'][]>> = {
  lossy: ['loss', 'losses', 'all-failed', 'alone', 'failing'],
  missed: [
    'all-miss',
    'budget',
    'budget-reason',
    'budget-at',
    'missed-at',
    'behind',
    'none-holds-up',
    'remedy',
    'no-remedy',
    'all-failed',
  ],
};

function withoutRuns(variants: readonly Variant[]): Statement[] {
  const reason =
    variants.flatMap((variant) => variant.runs).find((run) => run.problem)?.problem ??
    variants.find((variant) => variant.skipped)?.skipped;
  return [{ kind: 'no-run' }, ...(reason ? [{ kind: 'quote', text: clip(reason.split('\n')[0]!, 35) } as const] : [])];
}

function stateTotals(fields: readonly Variant[][], setting: string | null, judging: Judging): Totals {
  const judged = judging.variants.filter(isJudged);
  if (judging.metric.name === 'capacity') {
    const searched = judged.filter(({ capacity }) => capacity);
    const { winner } = rankVariants(searched, judging);
    return { statements: onCapacities(searched, winner, judging), winner: winner?.name ?? null };
  }
  if (setting === null || judged.length === 1) {
    const standings = rankVariants(judging.variants, judging);
    const winner = standings.winner && holdsUp(standings.winner) ? standings.winner.name : null;
    const answer = onQuestion(standings, judging);
    return answer.length > 0
      ? { statements: answer, winner, comesFirst: true }
      : { statements: onStandings(standings, judging), winner };
  }
  if (judged.every(({ group }) => group === judged[0]!.group))
    return { statements: onTrend(judged, setting, judging), winner: null };
  const byValue = fields
    .filter((field) => field.filter(isJudged).length > 1)
    .map((field) => rankVariants(field, judging));
  if (byValue.length === 0) return { statements: [{ kind: 'nothing-alike', setting }], winner: null };
  return { statements: onSweep(byValue, setting, judging), winner: winningGroup(byValue) };
}

function onBisect(against: Report['against']): Statement[] {
  if (!against?.bisect) return [];
  const { suspects, share, effect } = against.bisect;
  const rest: Statement[] =
    share < 0.5 || effect !== undefined ? [{ kind: 'other-commits', share, against: against.ref }] : [];
  return [{ kind: 'commits', suspects, against: against.ref }, ...rest];
}

function countTroubles(variants: readonly Variant[]): Tally[] {
  const judged = variants.filter(isJudged);
  const troubles = [
    ['lossy', judged.filter(lossInWords)],
    ['missed', judged.filter(({ budget }) => budget === 'missed')],
    ['unknown', judged.filter(({ budget }) => budget === 'unknown')],
    ['unfinished', variants.filter((variant) => !isJudged(variant) || !isFinished(variant))],
  ] as const;
  return troubles.flatMap(([trouble, some]) =>
    some.length > 0 ? { kind: 'tally', trouble, names: listNames(some) } : [],
  );
}

function chooseStatements({ fields, setting, against, baselineComparisons }: Batch, judging: Judging): Totals {
  const { variants, contests, metric } = judging;
  const unjudged = variants.filter((variant) => !isJudged(variant));
  if (unjudged.length === variants.length) return { statements: withoutRuns(unjudged), winner: null };
  const { statements: totals, winner, comesFirst } = stateTotals(fields, setting, judging);
  const versions = against ? contests[0]?.comparison : variants.length === 1 ? baselineComparisons[0] : undefined;
  if (versions?.changes.length && unjudged.length === 0 && metric.name !== 'capacity')
    return {
      statements: [...onBisect(against), ...onRegression(versions, judging)],
      winner,
    };
  // With one label, the answer to the question has told what changed.
  const change = comesFirst && variants.every(({ labels }) => labels.length < 2) ? undefined : highlight(judging);
  const opens = change?.opens && !comesFirst && setting === null;
  const [leaks, opening] = [onLeaks(variants), opens ? change.statements : []];
  const statements = [
    ...onBisect(against),
    ...(opens || against ? [...leaks, ...opening, ...totals] : [...totals, ...leaks]),
  ];
  const isUntold = ({ trouble }: Tally) =>
    toldBy[trouble]?.every((kind) => !statements.some((each) => each.kind === kind && !each.isExtra));
  // A search misses its budget by design.
  if (metric.name !== 'capacity') statements.push(...countTroubles(variants).filter(isUntold));
  statements.push(...unfinished(variants.filter(isJudged)));
  const wereSkipped = unjudged.every(({ skipped }) => skipped !== null);
  if (unjudged.length > 0) statements.push({ kind: 'unjudged', names: listNames(unjudged), wereSkipped });
  return { statements: [...statements, ...ifRoom(opens ? [] : (change?.statements.slice(0, 1) ?? []))], winner };
}

/** `told` holds the findings that it tells. */
export function composeVerdict(batch: Batch, judging: Judging): Report['verdict'] & { told: Finding[] } {
  const { variants, findings } = judging;
  const { statements, winner } = chooseStatements(batch, judging);
  const judged = variants.filter(isJudged);
  const isCompared = judged.length > 1 || batch.baselineComparisons.length > 0;
  const { text, said } = fitAnswer({
    statements,
    tally: countTroubles(variants),
    isSingleRun: isCompared && fewestRuns(judged) === 1,
    names: variants.flatMap(({ name, labels }) => [name, ...labels.map((label) => label.name)]),
  });
  return { text, winner, told: findings.filter((one) => said.some(({ finding }) => finding === one)) };
}
