// Writes each event at once, so that it survives a service that gets stuck and is killed.
const { openSync, writeSync } = require('node:fs');
const { performance } = require('node:perf_hooks');

const MOST_BYTES = 64 * 2 ** 20;

const { timeOrigin } = performance;
const nowMs = () => timeOrigin + performance.now();

/** @type {number | undefined} */
let descriptor;
let writtenBytes = 0;
let lastId = 0;

/** @param {string} file */
function openEvents(file) {
  descriptor = openSync(file, 'a');
}

/**
 * @param {string} type
 * @param {object} [fields]
 */
function write(type, fields) {
  if (descriptor === undefined) return;
  const isCut = writtenBytes >= MOST_BYTES;
  const stamp = { pid: process.pid, timeMs: Math.round(nowMs() * 1000) / 1000 };
  const event = isCut ? { type: 'cut', ...stamp } : { type, ...stamp, ...fields };
  try {
    writtenBytes += writeSync(descriptor, `${JSON.stringify(event)}\n`);
  } catch {
    // A full disk must not fail the service, and there is nowhere left to say so.
  }
  if (isCut) descriptor = undefined;
}

/**
 * @param {string} type
 * @param {object} fields
 * @returns {{ id: number, end: (hasFailed?: boolean) => void }} Only the first `end` counts.
 */
function begin(type, fields) {
  const id = ++lastId;
  write(type, { id, ...fields });
  let hasEnded = false;
  return {
    id,
    end(hasFailed) {
      if (!hasEnded) write('end', { id, failed: hasFailed || undefined });
      hasEnded = true;
    },
  };
}

let hasReported = false;

/**
 * Runs code of the probe's that the service called. It gives undefined in place of an exception.
 * @template Result
 * @param {() => Result} action
 */
function guarded(action) {
  try {
    return action();
  } catch (error) {
    if (!hasReported) write('problem', { problem: `The Node probe could not record a call: ${error}` });
    hasReported = true;
    return undefined;
  }
}

module.exports = { begin, guarded, nowMs, openEvents, write };
