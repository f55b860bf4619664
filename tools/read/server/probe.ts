import type { ServerRecording } from '../../model/server.js';
import type { SourceWarning } from '../../model/warnings.js';
import { isObject, parseJson } from '../json.js';
import { MEBIBYTE } from '../limits.js';
import type { Span } from '../span.js';
import { LATEST_MS } from '../time/timestamps.js';
import { type Field, seriesOf, type ServerFormat } from './format.js';
import { mostAtOnce, type Reading, serversAmong } from './processes.js';
import { together } from './together.js';

interface ProbeField extends Field {
  key: string;
  /** Of several processes the worst one counts, where others are added up. */
  isWorst?: boolean;
  applies?(reading: Reading): boolean;
}

const megabytes = { kind: 'gauge', scale: 1 / MEBIBYTE } as const;
const shareOfTime = { kind: 'total', scale: 100, isWorst: true } as const;
const FIELDS: ProbeField[] = [
  { key: 'threads', role: 'workers', kind: 'gauge' },
  { key: 'minThreads', role: 'minimum-workers', kind: 'gauge' },
  { key: 'maxThreads', role: 'maximum-workers', kind: 'gauge' },
  { key: 'busyThreads', role: 'busy-workers', kind: 'gauge' },
  { key: 'queue', role: 'queue', kind: 'gauge' },
  { key: 'completedWorkItems', role: 'work', kind: 'total' },
  { key: 'cpuSeconds', role: 'cpu', kind: 'total', unit: 'cores' },
  { key: 'cpuSeconds', role: 'core', ...shareOfTime, applies: ({ parallelism }) => parallelism === 1 },
  { key: 'loopDelayMs', role: 'loop-delay', kind: 'gauge', isWorst: true },
  { key: 'loopBusySeconds', role: 'loop-busy', ...shareOfTime },
  { key: 'memoryBytes', role: 'memory', ...megabytes },
  { key: 'heapBytes', role: 'heap', ...megabytes },
  { key: 'heapLimitBytes', role: 'maximum-heap', ...megabytes },
  { key: 'gcPauseSeconds', role: 'pause', ...shareOfTime },
  { key: 'lockWaitSeconds', role: 'lock-wait', kind: 'total' },
  { key: 'lockContentions', role: 'contentions', kind: 'total' },
];
const FIGURES = [...FIELDS.map(({ key }) => key), 'processors'];
const MOST_PROBLEMS = 5;

function problemOf(record: unknown): string | undefined {
  if (!isObject(record) || record.probe !== 1) return "it is not one of the probe's readings";
  const { timeMs } = record;
  if (typeof timeMs !== 'number' || !(timeMs >= 0 && timeMs < LATEST_MS)) return 'its timeMs is not a timestamp';
  const bad = FIGURES.find((figure) => record[figure] != null && !Number.isFinite(record[figure]));
  return bad && `its ${bad} is not a number`;
}

/** The figures of a server, from the readings of each of its processes, the busiest first. */
export function figuresOf(...processes: Reading[][]): ServerRecording {
  const pointsOf = ({ key, applies = () => true }: ProbeField, readings: Reading[]) =>
    readings
      .filter(applies)
      .flatMap(({ timeMs, [key]: value }) => (typeof value === 'number' ? { timeMs, value } : []));
  const [runtime] = processes.flatMap(([first]) => (typeof first?.runtime === 'string' ? first.runtime : []));
  const atOnce = mostAtOnce(processes);
  return {
    series: FIELDS.flatMap((field) => {
      const each = processes.map((readings) => pointsOf(field, readings));
      return seriesOf(field, together(each, field));
    }),
    processors: processes.flat().reduce((most, { processors }) => Math.max(most, Number(processors ?? 0)), 0) || null,
    ...(runtime && { runtime }),
    ...(atOnce > 1 && { processes: atOnce }),
    warnings: [],
  };
}

/** What the probes, or the runner for them, could not do. One file can hold the troubles of other runs too. */
function warningsOf(problems: Reading[], servers: Reading[][], run: Span): SourceWarning[] {
  const pids = new Set([0, ...servers.map(([first]) => first!.pid)]);
  const own = problems.filter(({ pid, timeMs }) => pids.has(pid) && timeMs <= run.endMs);
  const sentences = [...new Set(own.map(({ problem }) => String(problem)))];
  const more = sentences.splice(MOST_PROBLEMS).length;
  if (more > 0) sentences.push(`The server's file tells of ${more} more of the probe's problems.`);
  const busiest = servers[0]?.[0];
  if (!busiest?.outside || busiest.byChoice) return sentences.map((message) => ({ code: 'probe-problem', message }));
  const wrapped = `No probe loaded into process ${busiest.pid}, which did the work, but only into another that the command started.`;
  const message = `${sentences.join(' ') || wrapped} CPU and memory were recorded from outside; no line of code can be named.`;
  return [{ code: 'probe-not-loaded', message }];
}

/** One JSON object a line. */
export const probeFile: ServerFormat = {
  title: "the probe's file",
  read(content, { run, badRecords }) {
    if (!/\{.*"(probe"\s*:|stacks"\s*:\s*1\b)/.test(content.toString('utf8', 0, 4096))) return undefined;
    const readings: Reading[] = [];
    const problems: Reading[] = [];
    let hasStacks = false;
    const lines = content.toString().split(/\r*\n|\r/);
    for (const [index, line] of lines.entries()) {
      if (line.trim() === '') continue;
      badRecords.line = index + 1;
      const record = parseJson(line.trim());
      const problem = problemOf(record);
      if (isObject(record) && record.stacks === 1) hasStacks = true;
      else if (problem) badRecords.reject(problem, index === lines.length - 1);
      else ((record as Reading).problem ? problems : readings).push(record as Reading);
    }
    const servers = serversAmong(readings, run);
    const warnings = warningsOf(problems, servers, run);
    return { ...figuresOf(...servers), ...(hasStacks && { hasStacks }), warnings, times: 'absolute' };
  },
};
