// What only the main thread can tell of itself. It leaves the figures in shared memory, where the worker reads them.
const { performance, PerformanceObserver } = require('node:perf_hooks');
const { getHeapStatistics } = require('node:v8');

const BEAT_MS = 10;
const HEAP_EVERY_MS = 250;
/** Places in the shared array. Times are in microseconds. */
const [LAST_BEAT, LONGEST_DELAY, BUSY, GC_PAUSE, HEAP, HEAP_LIMIT, PLACES] = [0, 1, 2, 3, 4, 5, 6];

const clock = process.hrtime.bigint;
/** @param {number} ms */
const microseconds = (ms) => BigInt(Math.round(ms * 1000));

/**
 * For how long the event loop has been held up at this moment.
 * @param {BigInt64Array} signs
 */
function heldUpMs(signs) {
  return Math.max(0, Number(clock() / 1000n - Atomics.load(signs, LAST_BEAT)) / 1000 - BEAT_MS);
}

function watchMainThread() {
  const signs = new BigInt64Array(new SharedArrayBuffer(PLACES * BigInt64Array.BYTES_PER_ELEMENT));
  Atomics.store(signs, LAST_BEAT, clock() / 1000n);
  let heapDueMs = 0;
  const beat = () => {
    const delay = microseconds(heldUpMs(signs));
    Atomics.store(signs, LAST_BEAT, clock() / 1000n);
    if (delay > Atomics.load(signs, LONGEST_DELAY)) Atomics.store(signs, LONGEST_DELAY, delay);
    Atomics.store(signs, BUSY, microseconds(performance.eventLoopUtilization().active));
    if (performance.now() < heapDueMs) return;
    heapDueMs = performance.now() + HEAP_EVERY_MS;
    const heap = getHeapStatistics();
    Atomics.store(signs, HEAP, BigInt(heap.used_heap_size));
    Atomics.store(signs, HEAP_LIMIT, BigInt(heap.heap_size_limit));
  };
  beat();
  setInterval(beat, BEAT_MS).unref();

  new PerformanceObserver((pauses) => {
    for (const { duration } of pauses.getEntries()) Atomics.add(signs, GC_PAUSE, microseconds(duration));
  }).observe({ entryTypes: ['gc'] });
  return signs;
}

/** @param {BigInt64Array} signs */
function signsReader(signs) {
  /** @param {number} place */
  const read = (place) => Number(Atomics.load(signs, place));
  let loopBusySeconds = 0;
  return () => {
    const busySeconds = read(BUSY) / 1e6;
    const heldMs = heldUpMs(signs);
    loopBusySeconds = Math.max(loopBusySeconds, busySeconds + heldMs / 1000);
    return {
      loopDelayMs: Math.round(Math.max(heldMs, Number(Atomics.exchange(signs, LONGEST_DELAY, 0n)) / 1000)),
      loopBusySeconds: Number(loopBusySeconds.toFixed(4)),
      gcPauseSeconds: read(GC_PAUSE) / 1e6,
      heapBytes: read(HEAP),
      heapLimitBytes: read(HEAP_LIMIT),
    };
  };
}

module.exports = { signsReader, watchMainThread };
