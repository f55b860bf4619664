const { setFlagsFromString } = require('node:v8');
const { runInNewContext } = require('node:vm');
const { guarded, nowMs, write } = require('./events.cjs');

const EVERY_MS = 1500;

/** @returns {NodeJS.GCFunction} V8's `gc`, which the service still does not get. */
function borrowCollector() {
  const { gc } = globalThis;
  if (gc) return gc;
  setFlagsFromString('--expose-gc');
  try {
    return runInNewContext('gc');
  } finally {
    setFlagsFromString('--no-expose-gc');
  }
}

/** Writes what is alive after a full collection, from now on. */
function watchHeap() {
  const collect = borrowCollector();
  const measure = () => {
    const startMs = nowMs();
    collect();
    // Dead buffers are freed in the background, which the next collection waits for.
    collect({ type: 'minor' });
    const { heapUsed, external } = process.memoryUsage();
    write('heap', { bytes: heapUsed + external, ms: Math.round(nowMs() - startMs) });
  };
  setInterval(() => guarded(measure), EVERY_MS).unref();
}

module.exports = { watchHeap };
