// What is to blame for a missed limit where nothing held requests up: the largest part of the label that missed it.
import { everyLabel, satisfies } from '../../model/budget.js';
import { isLatencyMetric } from '../../model/metrics.js';
import type { Budget, Variant } from '../../model/report.js';
import type { Diagnosis, Label, Run } from '../../model/run.js';
import type { Culprit } from '../../model/stacks.js';
import type { TimePart } from '../../model/time.js';
import { duration, named, number } from '../../text/words.js';
import { describeCall } from './causes/calls.js';
import { partInWords } from './causes/nothing.js';
import { describeSharedCpu, type Words } from './causes/words.js';
import { addUpTime } from './stacks/attribute.js';
import { blameFunction, listFunctions } from './stacks/functions.js';
import { addUpMs, findLargestPart, meanMs, quickestMs, timeCalls } from './time/labels.js';

export interface Blame {
  cause: Diagnosis['cause'];
  words: Words;
  culprit: Culprit | undefined;
}

const activities: Partial<Record<TimePart, Culprit['activity'][]>> = {
  computing: ['cpu'],
  lock: ['lock'],
  sleep: ['sleep', 'wait', 'io'],
};

/**
 * The time that a part needs to explain the label's miss: the limit itself, or a quarter of the figure that is over it.
 * Infinity where the label is within the limit. Any label's time lowers the throughput.
 */
function findLeastMs(label: Label, budget: Budget): number {
  if (budget.metric === 'throughput') return meanMs(label) / 4;
  const isMeant = [null, everyLabel, label.name].includes(budget.label);
  const figure = isMeant && isLatencyMetric(budget.metric) ? label.latencyMs.all?.[budget.metric] : undefined;
  return figure === undefined || satisfies(budget, figure) ? Infinity : Math.min(budget.limit, figure / 4);
}

/** Stacks do not say whose request they serve, so a function has to have more than the other labels could account for. */
function findFunction(label: Label, part: TimePart, run: Run, { calls }: Variant): Culprit | undefined {
  const spent = (labels: Label[]) => addUpMs(labels, ({ time }) => time?.[part] ?? 0) / run.summary.requests;
  const leastMs = spent(run.labels) - spent([label]) / 2;
  for (const [key, stacks] of listFunctions(run, calls)) {
    const ms = addUpTime(stacks);
    const culprit = key && ms > leastMs ? blameFunction(stacks, ms, [run]) : undefined;
    if (culprit && activities[part]?.includes(culprit.activity))
      return { ...culprit, labels: run.labels.length === 1 ? [label.name] : [] };
  }
  return undefined;
}

/** A server can wait for a core long enough to miss a limit, and still have no queue. */
function blameMachine({ generator: use }: Run): Blame | undefined {
  if (use?.serverCores == null) return undefined;
  const [server, generator, beside] = [use.serverCores, use.generatorCores, use.dependencyCores ?? 0];
  const rivals = { server, generator, beside, others: Math.max(0, use.machineCores - server - generator - beside) };
  const words = describeSharedCpu(`For ${number(use.fullSeconds)} s`, rivals);
  return { cause: 'cpu-saturation', words, culprit: undefined };
}

/** Of the labels over a limit, the one with the most time. */
export function blameLargestPart(run: Run, variant: Variant, missed: readonly Budget[]): Blame | undefined {
  const labels = run.labels.filter(({ time }) => time);
  const leastMs = (label: Label) => Math.min(...missed.map((budget) => findLeastMs(label, budget)));
  const over = labels.filter((each) => leastMs(each) < Infinity);
  const [label] = over.sort((a, b) => addUpMs([b], meanMs) - addUpMs([a], meanMs));
  const explainsMiss = ({ labels: names }: Culprit) =>
    names.length === 0 || over.some(({ name }) => names.includes(name));
  if (!label || run.culprits?.some(explainsMiss)) return undefined;
  const part = findLargestPart(label);
  const ms = label.time![part];
  // A crowded machine stretches every part, but hardly the quickest request.
  const isCrowded = ['generator', 'other-programs'].includes(run.generator?.filledBy ?? '');
  if (isCrowded && label.time!.queued >= Math.max(ms, leastMs(label))) return blameMachine(run);
  if (part === 'unseen' || Math.min(ms, isCrowded ? quickestMs(label) : ms) < leastMs(label)) return undefined;

  const { calls, extraRun } = variant;
  const [call] = timeCalls(label, calls ?? []).filter(({ kind }) => kind === part && kind !== 'pool');
  if (call && call.ms >= ms / 4) return describeCall(call, { calls: calls!, extraRun: extraRun!, labels });
  const words = {
    headline: `The largest part of ${named(label.name)} is ${partInWords[part]}`,
    evidence: [`That takes ${duration(ms)} of its mean ${duration(meanMs(label))}.`],
  };
  return { cause: 'none', words, culprit: findFunction(label, part, run, variant) };
}
