import type { CauseCode, Diagnosis } from '../../../model/run.js';
import { LEAK_REMEDY } from '../../../text/report/work.js';
import { number } from '../../../text/words.js';

/** `{size}` becomes " to 60" where the threads that the load needs are known. */
type Remedies = Partial<Record<CauseCode, string>>;

const anywhere: Remedies = {
  'lock-contention':
    'Do less while holding the lock, above all no waiting, or split it by key; more threads would only wait too.',
  'memory-pressure': 'Allocate and keep less for each request, or give the heap more room.',
  'thread-pool-starvation': 'Stop blocking its threads, or enlarge the pool{size} until you can.',
  'cpu-saturation': 'Compute less for each request, cache the result, or add cores.',
  'event-loop-blocked': 'Await the call, or move it off the event loop.',
  'concurrency-limit': 'Check that each place is given back, and soon. If so, raise the limit.',
  'repeated-query': 'Do it for all rows in one query: with a join, a list of keys or a batch.',
  'slow-query': 'Read its plan with EXPLAIN: it may lack an index, read too many rows or wait for a lock.',
  'slow-call': 'Make the other service quicker, cache its answer, or take the call out of the request.',
  'pool-exhausted': 'Enlarge the pool, or give each connection back sooner.',
  'connection-leak': LEAK_REMEDY,
};

/** By the name that a runtime's probe writes. */
const byRuntime = new Map<string | undefined, Remedies>(
  Object.entries({
    dotnet: {
      'thread-pool-starvation':
        "Await an async form of the blocking call, or raise the thread pool's minimum{size} until you can.",
      'memory-pressure': 'Allocate and keep less for each request; ArrayPool helps with buffers of 85 KB and more.',
    },
    jvm: {
      'thread-pool-starvation': "Shorten the blocking call, raise the pool's maximum{size}, or use virtual threads.",
      'memory-pressure': 'Allocate and keep less for each request, or raise -Xmx.',
    },
    node: {
      'cpu-saturation': 'Compute less, move the work to worker threads, or run a process for each core.',
      'event-loop-blocked': 'Await the asynchronous form of the call, or move the work to a worker thread.',
      'lock-contention': 'Wait with Atomics.waitAsync, which leaves the event loop free.',
      'memory-pressure':
        'Allocate and keep less for each request, or raise --max-semi-space-size and --max-old-space-size.',
    },
    python: {
      'thread-pool-starvation': 'Shorten the blocking call, or raise the threads of all workers together{size}.',
      'cpu-saturation': 'Compute less, or run a worker process for each core; more threads would not help.',
      'event-loop-blocked':
        "Await the asynchronous form of the call, or hand it to asyncio.to_thread or gevent's threadpool.",
      'memory-pressure': 'Create and keep fewer objects for each request, or collect less often with gc.set_threshold.',
    },
  }),
);

/** There is none where the cause may really be a lack of CPU. */
export function findRemedy({ cause, unless, threadsNeeded }: Diagnosis, runtime: string | undefined) {
  const remedy =
    cause === 'none' || unless === 'cpu-saturation' ? undefined : (byRuntime.get(runtime)?.[cause] ?? anywhere[cause]);
  return remedy?.replace('{size}', threadsNeeded ? ` to ${number(threadsNeeded)}` : '');
}
