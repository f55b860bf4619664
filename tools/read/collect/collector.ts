import type { Durations, SampleBlock } from '../../model/recording.js';
import { engines, type ReadEngine } from '../../model/engines.js';
import type { RunChoice } from '../../model/choice.js';
import { LabelChooser, type Traits } from './chooser.js';
import { Causes } from './causes.js';
import { noConnections } from './connections.js';
import { checkNaming, keptName, labelNaming, markedKind, methodOn, type LabelEntry } from './labels.js';
import { NameTable } from './name-table.js';
import { BadRecords } from './bad-records.js';
import { CustomMetrics } from './metrics.js';
import type { UserGroups } from './users.js';

/** Blocks double in size between these, since many files are short. */
const FIRST_BLOCK_SAMPLES = 1024;
const MOST_BLOCK_SAMPLES = 32_768;

/** What a reader can observe about a file, beyond its samples. */
export type Observation =
  | 'connect-times'
  | 'received-bytes'
  | 'sent-bytes'
  | 'thread-names'
  | 'own-url-labels'
  | 'first-child-labels'
  | 'group-counts-only'
  | 'repeated-header'
  | 'changed-header'
  | 'assumed-columns'
  | 'assumed-transactions'
  | 'possible-transactions'
  | 'unjudged'
  | 'process-start'
  | 'started-users'
  | 'ended-users'
  | 'ended-iterations'
  | 'completed-iterations'
  | 'simulation-errors'
  | 'counted-requests'
  | 'grpc-calls'
  | 'set-up-groups'
  | 'without-connect-time';

/** Says that a request, which k6 had already recorded as a success, failed a capture or an expectation. */
export interface FailedStep {
  label: string;
  cause: string;
  latencyMs: number;
  /** When it was said, which is after the request's end. */
  timeMs: number;
}

/** All that was read from a file, or from one slice of it. It is plain data, which can pass between threads. */
export type Part = ReturnType<Collector['finish']>;

/** With a number for each sample: what ties JMeter's sub-result to its parent, k6's `SEEMS_RESENT`, or 0. */
export type Block = SampleBlock & { lineage: Int32Array };

/** In shared memory, so that a worker hands it over without a copy. */
function column<Column>(
  Type: { new (buffer: SharedArrayBuffer): Column; BYTES_PER_ELEMENT: number },
  samples: number,
): Column {
  return new Type(new SharedArrayBuffer(samples * Type.BYTES_PER_ELEMENT));
}

function trimmed(block: Block): Block {
  if (block.length === block.startMs.length) return block;
  const { length, ...columns } = block;
  const entries = Object.entries(columns).map(([name, values]) => [name, values.slice(0, length)]);
  return { length, ...Object.fromEntries(entries) };
}

/** Gathers samples into columns. */
export class Collector extends BadRecords {
  readonly labels = new NameTable(labelNaming);
  readonly checks = new NameTable(checkNaming);
  readonly causes = new Causes();
  readonly userGroups: UserGroups = new Map();
  readonly dropped = new Map<number, number>();
  /** By k6 metric, and for gRPC by method: how many more things began than were timed. */
  readonly untimed = new Map<string, number>();
  readonly failedSteps: FailedStep[] = [];
  readonly connections = noConnections();
  private readonly steps: Set<string>;
  private readonly sentSteps = new Set<string>();
  readonly metrics = new CustomMetrics();
  readonly chooser: LabelChooser | undefined;
  private readonly observed = new Map<Observation, number>();
  private readonly blocks: Block[] = [];
  private block: Block;

  constructor(
    readonly engine: ReadEngine,
    choice?: RunChoice,
  ) {
    super();
    this.chooser = LabelChooser.of(choice);
    this.steps = new Set(choice?.steps?.map(keptName));
    this.block = this.startBlock(FIRST_BLOCK_SAMPLES);
  }

  observe(observation: Observation, times = 1): void {
    this.observed.set(observation, (this.observed.get(observation) ?? 0) + times);
  }

  /** The entry under which samples with this label are counted. */
  labelFor(label: string, kind: string, traits: Traits = {}): LabelEntry {
    if (kind === 'request' && this.steps.has(label)) this.sentSteps.add(label);
    const chosen = this.chooser?.choose(label, kind, traits);
    if (chosen?.isLeftOut) this.chooser!.noteLeftOut(label);
    const name = chosen?.name ?? label;
    const marks = {
      method: methodOn(name, traits.method),
      isLeftOut: chosen?.isLeftOut || undefined,
      isFirstStep: (!traits.isRepeat && this.chooser?.firstSteps.includes(label)) || undefined,
      isRepeat: traits.isRepeat || undefined,
    };
    return this.labels.entryFor(name, markedKind(kind, marks));
  }

  add(startMs: number, latencyMs: number, connectMs: number, label: LabelEntry, cause: number, lineage: number): void {
    const { block } = this;
    const index = block.length++;
    block.startMs[index] = startMs;
    block.latencyMs[index] = latencyMs;
    block.connectMs[index] = connectMs;
    block.label[index] = label.id;
    block.cause[index] = cause;
    block.lineage[index] = lineage;
    label.samples++;
    if (startMs < label.firstMs) label.firstMs = startMs;
    if (block.length === block.startMs.length)
      this.block = this.startBlock(Math.min(2 * block.length, MOST_BLOCK_SAMPLES));
  }

  finish() {
    const { userGroups, dropped, metrics, observed, unit, line, badCount, firstBad, cutOffLine } = this;
    const blocks = this.blocks.filter(({ length }) => length > 0).map(trimmed);
    const tables = { labels: this.labels.data, checks: this.checks.data, causes: this.causes.data };
    const badRecords = { unit, line, badCount, firstBad, cutOffLine };
    const { failedSteps, untimed, connections, sentSteps } = this;
    const choiceNotes = this.chooser?.notes;
    const evidence = { failedSteps, untimed, connections, sentSteps };
    return { blocks, choiceNotes, ...evidence, userGroups, dropped, metrics, observed, badRecords, ...tables };
  }

  private startBlock(samples: number): Block {
    // Whole milliseconds take half the room.
    const DurationArray = engines[this.engine].hasWholeMilliseconds ? Uint32Array : Float64Array;
    const block = {
      length: 0,
      startMs: column(Float64Array, samples),
      latencyMs: column<Durations>(DurationArray, samples),
      connectMs: column<Durations>(DurationArray, samples),
      label: column(Uint16Array, samples),
      cause: column(Uint16Array, samples),
      lineage: column(Int32Array, samples),
    };
    this.blocks.push(block);
    return block;
  }
}
