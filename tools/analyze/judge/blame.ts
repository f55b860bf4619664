// Brings the causes and culprits of each variant into line with its comparisons.
import { scriptsOwnLimits } from '../../model/budget.js';
import { leastRepeats } from '../../model/call-faults.js';
import type { Finding } from '../../model/findings.js';
import type { Budget, Variant } from '../../model/report.js';
import type { Diagnosis, Run } from '../../model/run.js';
import { toKind } from '../../model/server-log.js';
import type { Culprit } from '../../model/stacks.js';
import { named } from '../../text/words.js';
import { slowByItself, toDiagnosis } from '../explain/causes/diagnose.js';
import type { Words } from '../explain/causes/words.js';
import { findLargerQuery } from '../explain/growth.js';
import type { Match } from './budgets/judgement.js';
import { explainMatch } from './findings/functions.js';
import { failingIn, gainIn, slowdownIn, type Subject } from './reading.js';

/** Whether it only says that something takes long, and not that it holds anything up. */
const isOfSlowness = ({ cause }: Diagnosis) => ['none', 'slow-query', 'repeated-query', 'slow-call'].includes(cause);

function findCause({ activity, repeats = 1 }: Culprit): Diagnosis['cause'] {
  if (activity === 'query') return repeats >= leastRepeats ? 'repeated-query' : 'slow-query';
  return activity === 'http' ? 'slow-call' : 'none';
}

/** What is slow by itself is blamed only in a label that is slower than on the other side. */
function withholdBlame(run: Run, slower: Subject[], other: string): void {
  const isSlower = ({ labels }: Culprit) =>
    slower.some(
      (subject) =>
        labels.length === 0 || run.labels.length === 1 || ('name' in subject && labels.includes(subject.name)),
    );
  if (!run.culprits?.length || !run.diagnoses.every(isOfSlowness)) return;
  const culprits = run.culprits.filter(isSlower);
  const kinds = new Set(culprits.map(findCause));
  const kept = run.diagnoses.filter(({ cause }) => kinds.has(cause));
  const headline = culprits.length > 0 ? slowByItself : `Nothing that is slower than in ${other}`;
  const words = { headline, evidence: run.diagnoses[0]!.evidence };
  run.culprits = culprits;
  run.diagnoses = kept.length > 0 ? kept : [toDiagnosis({ cause: 'none', words, stretches: [] }, run)];
}

/** Puts what grew first. Without a cause of its own it leaves the run's, if that names one. */
function leadWith(run: Run, culprit: Culprit | undefined, cause: Diagnosis['cause'], words: Words): void {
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
  const isOfCounts = ['repeated-query', 'connection-leak'].includes(growth?.fault?.cause ?? '');
  const query = larger && findLargerQuery(earlier, variant, larger.label!);
  for (const run of variant.runs.filter(({ diagnoses }) => diagnoses.length > 0)) {
    if (larger && !isOfCounts) {
      const remedy = 'If the client does not need it all, return fewer rows or fields.';
      const words = {
        headline: 'A larger reply',
        evidence: [larger.headline],
        remedy,
      };
      leadWith(run, query ? { ...query.culprit, activity: 'reply' } : growth?.culprit, 'none', words);
    } else if (growth?.fault && !growth.isMore) leadWith(run, growth.culprit, growth.fault.cause, growth.fault.words);
    else if (growth) {
      const headline = growth.isMore ? `More queries than in ${title}` : slowByItself;
      leadWith(run, growth.culprit, 'none', { headline, evidence });
    }
  }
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

/** A missed comparison says what got worse. Only a limit on the variant by itself asks what else is slow. */
function missesOwnLimit({ budgetResults }: Variant, budgets: readonly Budget[]): boolean {
  const own = [
    scriptsOwnLimits,
    ...budgets.flatMap(({ text, relativeToBaseline }) => (relativeToBaseline ? [] : text)),
  ];
  return budgetResults.some(({ budget, outcome }) => outcome === 'missed' && own.includes(budget));
}

export function reviseBlame(
  variants: readonly Variant[],
  matches: readonly Match[],
  findings: readonly Finding[],
  budgets: readonly Budget[],
): void {
  for (const variant of variants) {
    const asLater = matches.filter((match) => match.variant === variant);
    const asEarlier = matches.filter((match) => match.earlier === variant);
    const [first] = [...asLater, ...asEarlier];
    if (!first || variant.capacity) continue;
    const other = asLater.length > 0 ? first.earlier : first.variant;
    const list = ({ comparison }: Match): Subject[] => [comparison, ...comparison.labels];
    const slower = [
      ...asLater.flatMap(list).filter((subject) => slowdownIn(subject) ?? failingIn(subject)),
      ...asEarlier.flatMap(list).filter(gainIn),
    ];
    const title = asLater.length > 0 ? first.title : named(other.name);
    if (!missesOwnLimit(variant, budgets)) for (const run of variant.runs) withholdBlame(run, slower, title);
    const grown = asLater.find(explainMatch) ?? asLater[0];
    if (grown) blameGrowth(grown, findings);
    markSharedExceptions(variant, other);
  }
}
