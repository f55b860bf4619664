import type { Report } from '../model/report.js';
import type { Run } from '../model/run.js';
import type { BatchPlan } from '../scenario/plan/plan.js';
import type { Code } from './against/sides.js';
import type { FinishedRun } from './record.js';
import type { StepJudge } from './search.js';
import type { Watcher } from './watch.js';

/** What the runner has to know of its results. Working that out is for its caller. */
export interface Analysis {
  judgeStep: StepJudge;
  measure(run: FinishedRun): Promise<Run>;
  /** Of the folder as it is now. */
  report(): Promise<Report>;
  /** False while more rounds could change an unknown budget. */
  isSettled(report: Report): boolean;
  /** How loading both sides at once may have changed their figures, given the ref's runs alone. */
  findInterference(report: Report, alone: Run[]): string | undefined;
}

/** A batch that is being run. */
export interface Batch {
  plan: BatchPlan;
  folder: string;
  code: Code;
  watcher: Watcher;
  analysis: Analysis;
}

export interface RoundEnding {
  /** A run failed or was partial, which no added round can make up for. */
  hasProblem?: boolean;
  endsBatch?: boolean;
  /** Why the rounds so far cannot count, and the variants have to take turns. */
  interference?: string | undefined;
}

/** Starts every variant afresh and sends its load. Repeats are counted from 1. */
export type Round = (repeat: number) => Promise<RoundEnding>;

/** Each round starts one variant further on, so that drift in the machine favours none. */
export function orderIn<Variant>(repeat: number, variants: Variant[]): Variant[] {
  const first = (repeat - 1) % variants.length;
  return [...variants.slice(first), ...variants.slice(0, first)];
}
