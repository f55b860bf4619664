// Brings the causes and culprits of each variant into line with its budgets and comparisons.
import { everyLabel, scriptsOwnLimits } from '../../model/budget.js';
import { leastRepeats } from '../../model/call-faults.js';
import type { Finding } from '../../model/findings.js';
import { isLatencyMetric } from '../../model/metrics.js';
import type { Budget, Variant } from '../../model/report.js';
import type { Diagnosis, Run } from '../../model/run.js';
import { toKind } from '../../model/server-log.js';
import type { Culprit } from '../../model/stacks.js';
import { isStarved, toDiagnosis } from '../explain/causes/diagnose.js';
import { describeCalm, describeTime, slowByItself } from '../explain/causes/nothing.js';
import { blameReply } from '../explain/growth.js';
import { type Blame, blameLargestPart } from '../explain/largest.js';
import type { Match, Outcome } from './budgets/judgement.js';
import { explainMatch } from './findings/functions.js';
import { failingIn, gainIn, slowdownIn, type Subject } from './reading.js';

/** Whether it only says that something takes long, and not that it holds anything up. */
const isOfSlowness = ({ cause }: Diagnosis) => ['none', 'slow-query', 'repeated-query', 'slow-call'].includes(cause);

const isOpenToBlame = (run: Run) =>
  run.diagnoses.length > 0 && !isStarved(run) && run.diagnoses[0]!.cause !== 'connection-leak';

function findCause({ activity, repeats = 1 }: Culprit): Diagnosis['cause'] {
  if (activity === 'query') return repeats >= leastRepeats ? 'repeated-query' : 'slow-query';
  return activity === 'http' ? 'slow-call' : 'none';
}

/** Keeps, of what is only slow by itself, the culprits that are at fault. */
function withholdBlame(run: Run, { calls }: Variant, isAtFault: (culprit: Culprit) => boolean): void {
  if (!run.culprits || run.culprits.every(isAtFault) || !run.diagnoses.every(isOfSlowness)) return;
  run.culprits = run.culprits.filter(isAtFault);
  const kinds = new Set(run.culprits.map(findCause));
  const kept = run.diagnoses.filter(({ cause }) => kinds.has(cause));
  const words = describeCalm(run, describeTime(run.labels, calls), run.culprits.length > 0);
  run.diagnoses = kept.length > 0 ? kept : [toDiagnosis({ cause: 'none', words, stretches: [] }, run)];
}

/** Puts it first. Without a cause of its own it leaves the run's, if that names one. */
function leadWith(run: Run, { cause, words, culprit }: Blame): void {
  const isElsewhere = ({ function: name, file, line }: Culprit) =>
    name !== culprit!.function || file !== culprit!.file || (line !== culprit!.line && culprit!.activity !== 'cpu');
  if (culprit) run.culprits = [culprit, ...(run.culprits ?? []).filter(isElsewhere)];
  const others = run.diagnoses.filter((each) => ![cause, 'none', 'queueing'].includes(each.cause));
  if (cause === 'none' && others.some((each) => !isOfSlowness(each) && each.spans.length > 0)) return;
  // A limit that nobody saw is the wake of the call, as is a slow query under another name.
  const isWake = (each: Diagnosis) =>
    cause === 'none' ? each.cause === 'slow-query' : each.cause === 'concurrency-limit';
  run.diagnoses = [toDiagnosis({ cause, words, stretches: [] }, run), ...others.filter((each) => !isWake(each))];
}

function blameGrowth(match: Match, findings: readonly Finding[]): void {
  const { earlier, variant, isBaseline, title } = match;
  const growth = explainMatch(match);
  const own = findings.filter(
    (each) => each.variant === variant.name && each.change?.against === (isBaseline ? null : earlier.name),
  );
  const evidence = own.filter(({ kind }) => kind === 'function-grew').map(({ headline }) => headline);
  const larger = own.find(({ kind, label }) => kind === 'larger-reply' && (!growth?.label || growth.label === label));
  const isOfCounts = growth?.fault?.cause === 'repeated-query';
  const findBlame = (): Blame | undefined => {
    if (larger && !isOfCounts) {
      const remedy = 'If the client does not need it all, return fewer rows or fields.';
      const words = { headline: 'A larger reply', evidence: [larger.headline], remedy };
      // A query that takes longer reads more, and is not slow for that.
      const grown =
        growth?.culprit.activity === 'query' ? { ...growth.culprit, activity: 'reply' as const } : growth?.culprit;
      return { cause: 'none', words, culprit: blameReply(variant, larger) ?? grown };
    }
    if (!growth || (growth.fault && !growth.isMore)) return growth?.fault;
    const headline = growth.isMore ? `More queries than in ${title}` : slowByItself;
    return { cause: 'none', words: { headline, evidence }, culprit: growth.culprit };
  };
  const blame = findBlame();
  if (blame) for (const run of variant.runs.filter(isOpenToBlame)) leadWith(run, blame);
}

function markSharedExceptions(variant: Variant, other: Variant): void {
  const known = new Set(other.runs.flatMap(({ exceptions = [] }) => exceptions.map(({ text }) => toKind(text))));
  for (const run of variant.runs) {
    run.exceptions &&= run.exceptions.map(({ text, count }) => ({
      text,
      count,
      ...(known.has(toKind(text)) && { isShared: true }),
    }));
  }
}

const listOwnLimits = ({ budgetResults }: Variant, budgets: readonly Budget[], outcome: Outcome) =>
  budgets.filter(
    ({ text, relativeToBaseline }) =>
      !relativeToBaseline && budgetResults.some((result) => result.budget === text && result.outcome === outcome),
  );

/** Where a run misses a limit though nothing holds requests up. */
function blameMiss(variant: Variant, missed: Budget[]): void {
  for (const run of variant.runs.filter(isOpenToBlame)) {
    const isUnexplained = run.diagnoses.every((each) => isOfSlowness(each) || each.cause === 'queueing');
    const blame = isUnexplained && blameLargestPart(run, variant, missed);
    if (!blame) continue;
    if (blame.words.isStarvedOfCpu) [run.diagnoses, run.culprits] = [[], []];
    leadWith(run, blame);
  }
}

/** In a comparison, what is slow by itself is at fault only in a label that is slower than on the other side. */
function findFaultByComparison(variant: Variant, matches: Match[]): (culprit: Culprit) => boolean {
  const slower = matches.flatMap(({ earlier, comparison }) =>
    [comparison, ...comparison.labels].filter((subject: Subject) =>
      earlier === variant ? gainIn(subject) : (slowdownIn(subject) ?? failingIn(subject)),
    ),
  );
  return ({ labels }) =>
    slower.some(
      (subject) =>
        labels.length === 0 || variant.labels.length === 1 || ('name' in subject && labels.includes(subject.name)),
    );
}

/** Alone, a latency budget that is met clears what it covers. A loop is counted, and is one however quick. */
function findFaultByBudgets(met: Budget[]): (culprit: Culprit) => boolean {
  const cleared = met.flatMap(({ metric, label }) => (isLatencyMetric(metric) ? [label ?? everyLabel] : []));
  return ({ labels, repeats = 1 }) =>
    repeats >= leastRepeats || !cleared.some((label) => label === everyLabel || labels.includes(label));
}

export function reviseBlame(
  variants: readonly Variant[],
  matches: readonly Match[],
  findings: readonly Finding[],
  budgets: readonly Budget[],
): void {
  for (const variant of variants.filter(({ capacity }) => !capacity)) {
    const asLater = matches.filter((match) => match.variant === variant);
    const own = [...asLater, ...matches.filter((match) => match.earlier === variant)];
    const missed = listOwnLimits(variant, budgets, 'missed');
    // A missed comparison says what got worse. Only a limit on the variant by itself asks what else is slow.
    if (missed.length === 0 && !variant.budgetResults.some(({ budget }) => budget === scriptsOwnLimits)) {
      const isAtFault =
        own.length > 0
          ? findFaultByComparison(variant, own)
          : findFaultByBudgets(listOwnLimits(variant, budgets, 'met'));
      for (const run of variant.runs) withholdBlame(run, variant, isAtFault);
    }
    blameMiss(variant, missed);
    const grown = asLater.find(explainMatch) ?? asLater[0];
    if (grown) blameGrowth(grown, findings);
    if (own[0]) markSharedExceptions(variant, own[0].variant === variant ? own[0].earlier : own[0].variant);
  }
}
