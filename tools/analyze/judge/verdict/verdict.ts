// Chooses what a verdict states. text/report/ has the sentences.
import { defaultChecks } from '../../../model/changes.js';
import { namesCulprit } from '../../../model/names-culprit.js';
import type { Finding } from '../../../model/findings.js';
import type { Report, Variant } from '../../../model/report.js';
import { verdictInWords, type Statement } from '../../../text/report/verdict.js';
import { holdsUp, isJudged, type Judging, rankVariants } from '../ranking.js';
import { onCapacities } from './capacity.js';
import { type Highlight, highlight, onCulprit, onWorkingTree } from './changes.js';
import { listNames, typicalRun } from './facts.js';
import { onQuestion } from './question.js';
import { onStandings } from './standings.js';
import { onSweep, onTrend, winningGroup } from './sweep.js';

interface Totals {
  statements: Statement[];
  winner: string | null;
  /** It answers the scenario's own question, so nothing comes before it. */
  comesFirst?: boolean;
}

/** `reworded` holds the findings that it tells in words of its own. */
type Verdict = Report['verdict'] & { reworded: Finding[] };

function withoutRuns(variants: readonly Variant[]): Statement[] {
  const reason =
    variants.flatMap((variant) => variant.runs).find((run) => run.problem)?.problem ??
    variants.find((variant) => variant.skipped)?.skipped;
  return [{ kind: 'no-run' }, ...(reason ? [{ kind: 'quote', text: reason.split('\n')[0]! } as const] : [])];
}

function stateTotals(fields: readonly Variant[][], setting: string | null, judging: Judging): Totals {
  const judged = judging.variants.filter(isJudged);
  if (judging.metric.name === 'capacity') {
    const searched = judged.filter(({ capacity }) => capacity);
    const { winner } = rankVariants(searched, judging);
    return { statements: onCapacities(searched, winner), winner: winner?.name ?? null };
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

/** What the finding that opens the verdict, or the culprit that ends it, says in more telling words. */
function isToldElsewhere(statement: Statement, opening: Highlight | undefined, judging: Judging): boolean {
  const { variants, findings } = judging;
  const findCulprit = (name: string) => typicalRun(variants.find((variant) => variant.name === name)!)?.culprits?.[0];
  if (statement.kind === 'cause')
    return statement.names.every((name) => namesCulprit(opening?.told ?? [], name, findCulprit(name)));
  if (statement.kind !== 'budget-reason') return false;
  if (statement.budget === defaultChecks.leaks) {
    const growsMemory = findings.some(({ kind, variant }) => kind === 'memory-growth' && variant === statement.name);
    return findCulprit(statement.name)?.activity === 'leak' || growsMemory;
  }
  return opening !== undefined && Object.values<string>(defaultChecks).includes(statement.budget);
}

/** `fields` holds the variants that are compared with each other: all of them, or those at each swept value. */
export function composeVerdict(fields: readonly Variant[][], setting: string | null, judging: Judging): Verdict {
  const unjudged = judging.variants.filter((variant) => !isJudged(variant));
  if (unjudged.length === judging.variants.length)
    return { text: verdictInWords(withoutRuns(unjudged)), winner: null, reworded: [] };
  const { statements, winner, comesFirst } = stateTotals(fields, setting, judging);
  if (unjudged.length > 0)
    statements.push({
      kind: 'unjudged',
      names: listNames(unjudged),
      wereSkipped: unjudged.every(({ skipped }) => skipped !== null),
    });
  const change = highlight(judging);
  const opens = change?.opens && !comesFirst && setting === null;
  const totals = statements.filter((each) => !isToldElsewhere(each, opens ? change : undefined, judging));
  const culprit = onCulprit(judging, change);
  // What changed in any label may be only the wake of a leak.
  const isLeaking = opens && typicalRun(change.variant)?.culprits?.[0]?.activity === 'leak';
  const text = verdictInWords([
    ...onWorkingTree(judging),
    ...(isLeaking ? culprit : []),
    ...(opens ? [...change.statements, ...totals] : [...totals, ...(change?.statements ?? [])]),
    ...(isLeaking ? [] : culprit),
  ]);
  return { text, winner, reworded: change?.told.filter(({ headline }) => !text.includes(headline)) ?? [] };
}
