import type { Server } from '../../model/run.js';
import { type Role, roles, type RoleTraits } from '../../model/roles.js';
import { type RecordedSeries, timelineRoles, valuesOf } from '../../model/server.js';
import { highest, known, median, rounded, roundedSeries, type Series, sum } from '../numbers.js';
import { byBucket, gaugeByBucket, growthByBucket } from './readings.js';
import type { Clock } from './samples/clock.js';
import type { Bucket } from './samples/traffic.js';
import type { RunSources } from './sources.js';

export interface ServerFigures {
  /** Absent when no reading falls within the run. */
  server?: Server;
  /** Those of the report, and the settings. */
  series: Server['series'];
  /** The median reading of each bucket, which a passing blip does not move. */
  standingQueue: Series;
  serverCores: Series;
}

const leastCoverage = 0.8;
/** With fewer than this share of the answers that their time would hold, the readings have missed a backlog. */
const evenlyAnswered = 0.95;

/** CPU is recorded in cores or in percent, and the number of processors turns one into the other. */
function cpuIn(unit: 'cores' | '%', cpu: RecordedSeries, processors: number | null): RecordedSeries[] {
  if (cpu.unit === unit) return [cpu];
  if (!processors) return [];
  const factor = unit === '%' ? 100 / processors : processors / 100;
  return [{ ...cpu, unit, points: cpu.points.map(({ timeMs, value }) => ({ timeMs, value: value * factor })) }];
}

const countAnswered = (buckets: readonly Bucket[]) => sum(buckets.map(({ succeeded, failed }) => succeeded + failed));

/** The total over the run, and the requests answered meanwhile; null when the readings cover too little of it. */
function addUpSeries(series: RecordedSeries | undefined, buckets: readonly Bucket[], clock: Clock) {
  const growth = series ? growthByBucket(series, clock) : [];
  const runSeconds = (clock.lastEndMs - clock.originMs) / 1000;
  const coveredSeconds = sum(growth.map(({ seconds }) => seconds));
  if (coveredSeconds === 0 || coveredSeconds < leastCoverage * runSeconds) return null;
  const answered = buckets.map(({ succeeded, failed }, bucket) => {
    const seconds = Math.min(clock.bucketSeconds, runSeconds - bucket * clock.bucketSeconds);
    return (succeeded + failed) * (seconds > 0 ? growth[bucket]!.seconds / seconds : 1);
  });
  // A backlog may be answered all at once after the last reading, though its work was done before.
  const byTime = (countAnswered(buckets) * coveredSeconds) / runSeconds;
  const requests = sum(answered) < evenlyAnswered * byTime ? byTime : sum(answered);
  return { amount: sum(growth.map(({ amount }) => amount)), requests };
}

/** Work that was done or queued by the run's last reading is its own, however fast the queue then drained. */
function workWithQueued(work: RecordedSeries, queue: RecordedSeries | undefined, clock: Clock): number {
  const index = work.points.findLastIndex(({ timeMs }) => timeMs <= clock.lastEndMs);
  const [last, next] = [work.points[index], work.points[index + 1]];
  if (work.kind !== 'total' || !last || !next) return 0;
  const queued = queue?.points.findLast(({ timeMs }) => timeMs <= last.timeMs)?.value ?? 0;
  const done = sum(growthByBucket(work, { ...clock, lastEndMs: last.timeMs }).map(({ amount }) => amount));
  return done + Math.min(queued, next.value - last.value);
}

/** The proxy's total is that of the whole load, so the requests that a report leaves out have their share of it. */
function shareProxyCpu({ facts, chosen }: RunSources, buckets: readonly Bucket[]): number | undefined {
  if (facts?.proxyCpuSeconds === undefined) return undefined;
  const { byTime = 0, byLabel = 0 } = chosen?.leftOut ?? {};
  const requests = byTime + byLabel + countAnswered(buckets);
  return requests > 0 ? rounded((1000 * facts.proxyCpuSeconds) / requests) : undefined;
}

/** The fields of report.json that repeat a series, or its peak, under a name of their own. */
function namedFields(series: Server['series']) {
  const findPeak = (role: Role) => highest(valuesOf({ series }, role) ?? []);
  const timeline = Object.entries(timelineRoles).map(([key, role]) => [key, valuesOf({ series }, role)]);
  return {
    peakThreads: findPeak('workers'),
    peakQueue: findPeak('queue'),
    minThreads: findPeak('minimum-workers'),
    peakCpuPercent: findPeak('cpu'),
    peakMemoryMb: findPeak('memory'),
    timeline: Object.fromEntries(timeline) as Server['timeline'],
  };
}

export function measureServer(sources: RunSources, buckets: readonly Bucket[], clock: Clock): ServerFigures {
  const { server: file, facts } = sources;
  const recorded = file?.series ?? [];
  const processors = file?.processors ?? (facts?.sharesMachine ? facts.machine.cores : null);
  const [cpu, work, queue] = ['cpu', 'work', 'queue'].map((role) => recorded.find((each) => each.role === role));
  const [cores] = cpu ? cpuIn('cores', cpu, processors) : [];
  const serverCores = cores ? byBucket(cores, clock) : [];
  const standingQueue = queue ? gaugeByBucket(queue.points, clock).map(median) : [];
  const series = recorded
    .flatMap((each) => (each.role === 'cpu' ? cpuIn('%', each, processors) : each))
    .map((each) => ({
      name: each.name,
      role: each.role,
      unit: each.unit,
      values: roundedSeries(byBucket(each, clock)),
    }))
    .filter(({ values }) => known(values).length > 0);
  if (series.length === 0 && known(serverCores).length === 0) return { series, serverCores, standingQueue };

  const cpuTotal = addUpSeries(cores, buckets, clock);
  const workTotal = addUpSeries(work, buckets, clock);
  const proxyCpuMsPerRequest = shareProxyCpu(sources, buckets);
  const cpuMsPerRequest = cpuTotal?.requests
    ? rounded((cpuTotal.amount * 1000) / cpuTotal.requests + (proxyCpuMsPerRequest ?? 0))
    : null;
  const workItems = workTotal && Math.round(Math.max(workTotal.amount, workWithQueued(work!, queue, clock)));
  const shown = series.filter(({ role }) => !(role && (roles[role] as RoleTraits).isSetting));
  const { runtime, processes } = file!;
  const server = {
    processors,
    ...(runtime && { runtime }),
    ...(processes && { processes }),
    cpuMsPerRequest,
    ...(proxyCpuMsPerRequest !== undefined && { proxyCpuMsPerRequest }),
    workItems,
    ...namedFields(series),
    series: shown,
  };
  return { server, series, serverCores, standingQueue };
}
