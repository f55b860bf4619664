const { existsSync } = require('node:fs');
const { setFlagsFromString } = require('node:v8');
const { runInNewContext } = require('node:vm');
const { countKept } = require('./allocations.cjs');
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

/**
 * Writes what is alive after a full collection, from now on.
 * @param {string} sign A file that loadlab makes once it has found a leak.
 */
function watchHeap(sign) {
  const collect = borrowCollector();
  const measure = () => {
    const startMs = nowMs();
    collect();
    // Dead buffers are freed in the background, which the next collection waits for.
    collect({ type: 'minor' });
    const { heapUsed, external } = process.memoryUsage();
    write('heap', { bytes: heapUsed + external, ms: Math.round(nowMs() - startMs) });
    if (existsSync(sign)) write('kept', { sites: countKept() });
  };
  setInterval(() => guarded(measure), EVERY_MS).unref();
}

module.exports = { watchHeap };
