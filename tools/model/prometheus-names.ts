// What OpenTelemetry, Micrometer, prom-client and their like call the figures of a server.
import type { Role } from './roles.js';

export interface KnownMetric {
  role: Role;
  /** Patterns for the name. Of several that a service has, the first counts. */
  names: string[];
  /** A level, a running total, or a mean since the scrape before. */
  kind: 'gauge' | 'total' | 'mean';
  /** Takes a value to the role's unit, or to `unit`. */
  scale?: number;
  unit?: string;
  /** How instances make one figure, if not by their sum. */
  across?: 'worst' | 'mean';
  takes?(labels: Record<string, string>): boolean;
}

const megabytes = { kind: 'gauge', scale: 2 ** -20 } as const;
const cores = { role: 'cpu', kind: 'total', unit: 'cores' } as const;
const pause = { role: 'pause', kind: 'total', across: 'worst' } as const;
const isHeap = ({ area, jvm_memory_type: type }: Record<string, string>) => (area ?? type) === 'heap';
const level = (role: Role, ...names: string[]): KnownMetric => ({ role, kind: 'gauge', names });
const total = (role: Role, ...names: string[]): KnownMetric => ({ role, kind: 'total', names });

/** Of two entries for a role, the first that a service has counts. */
export const knownMetrics: KnownMetric[] = [
  // .NET 9 declares these two levels as counters, so they may end in _total.
  level('workers', 'dotnet_thread_pool_threads?_count', 'system_runtime_threadpool_thread_count'),
  level('queue', 'dotnet_thread_pool_queue_length', 'system_runtime_threadpool_queue_length'),
  level('workers', 'dotnet_threadpool_num_threads', 'tomcat_threads_current(_threads)?', 'jetty_threads_current'),
  // Micrometer's executor_* are left out: they are schedulers and background pools, whose queues hold no request.
  level('queue', 'jetty_threads_jobs'),
  level('busy-workers', 'tomcat_threads_busy(_threads)?', 'jetty_threads_busy'),
  level('minimum-workers', 'jetty_threads_config_min'),
  level('maximum-workers', 'tomcat_threads_config_max(_threads)?', 'jetty_threads_config_max'),
  total('work', 'dotnet_thread_pool_(work_item|completed_items)_count', 'dotnet_threadpool_throughput'),
  { ...cores, names: ['process_cpu_seconds', 'dotnet_process_cpu_time', 'jvm_cpu_time', 'process_cpu_time'] },
  { ...cores, names: ['process_cpu_time_ns'], scale: 1e-9 },
  { role: 'cpu', kind: 'mean', names: ['process_cpu_usage', 'jvm_cpu_recent_utilization'], scale: 100, across: 'mean' },
  { role: 'memory', ...megabytes, names: ['process_resident_memory', 'process_(memory_)?working_set'] },
  { role: 'memory', ...megabytes, names: ['process_memory_(usage|rss)'] },
  { role: 'heap', ...megabytes, names: ['jvm_memory_used', 'jvm_memory_bytes_used'], takes: isHeap },
  { role: 'heap', ...megabytes, names: ['nodejs_heap_size_used', 'v8js_memory_heap_used', 'dotnet_total_memory'] },
  { role: 'heap', ...megabytes, names: ['dotnet_gc_last_collection_heap_size', 'dotnet_gc_objects_size'] },
  { role: 'maximum-heap', ...megabytes, names: ['jvm_memory_(max|limit)', 'jvm_memory_bytes_max'], takes: isHeap },
  { ...pause, scale: 100, names: ['dotnet_gc_pause_time', '(jvm_gc_pause|(nodejs|v8js)_gc_duration)_seconds_sum'] },
  { ...pause, scale: 1e-7, names: ['dotnet_gc_duration_nanoseconds'] },
  {
    ...pause,
    scale: 100,
    names: ['jvm_gc_(duration|collection)_seconds_sum'],
    // A concurrent cycle stops no request.
    takes: ({ gc, jvm_gc_name: name }) => !/Cycles/.test(gc ?? name ?? ''),
  },
  {
    ...level('loop-delay', 'nodejs_eventloop_(lag|delay)_p99_seconds', 'nodejs_eventloop_lag_seconds'),
    scale: 1000,
    across: 'worst',
  },
  { ...level('loop-busy', 'nodejs_eventloop_utilization'), scale: 100, across: 'worst' },
  {
    ...level('lock-wait', 'jvm_threads_states?(_threads)?', 'jvm_thread_count'),
    takes: ({ state, jvm_thread_state: named }) => (state ?? named)?.toLowerCase() === 'blocked',
  },
  total('contentions', 'dotnet_monitor_lock_contention(s|_count)', 'dotnet_contention'),
];

export const processorNames = ['(process|system|jvm)_cpu_count'];

/** The runtimes, by the names that their probes write. `names` are metrics that a service on it has as a rule. */
export const runtimeSigns = [
  { runtime: 'dotnet', sign: /dotnet_|system_runtime_/, names: [], runsOneThread: false },
  { runtime: 'jvm', sign: /jvm_|tomcat_|jetty_/, names: [], runsOneThread: false },
  { runtime: 'node', sign: /nodejs_|v8js_/, names: ['nodejs_version_info'], runsOneThread: true },
  { runtime: 'python', sign: /python_/, names: ['c?python_(info|gc_count|gc_collections)'], runsOneThread: true },
];

/** What tells how much CPU a service can use. */
export const companionNames = [...processorNames, ...runtimeSigns.flatMap(({ names }) => names)];

/** A pattern for these names with any prefix, and with or without the endings that exporters add. */
export const patternOf = (names: string[]): string => `(.+_)?(${names.join('|')})(_seconds|_bytes|_ratio)?(_total)?`;

export const isNamed = (name: string, names: string[]): boolean => new RegExp(`^${patternOf(names)}$`).test(name);

export const knownMetricOf = (name: string) => knownMetrics.find(({ names }) => isNamed(name, names));
