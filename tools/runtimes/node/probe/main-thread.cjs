// What the main thread does for the sampler, always as ordinary work of its event loop. JavaScript that ran in an
// interrupt could swallow a termination that was meant for the service's code, such as the time-out of `vm`.
const { findSourceMap } = require('node:module');
const { constants } = require('node:os');
const { logRequests, newRequestLog } = require('./requests.cjs');

const [UNUSED, OPEN, CLOSED] = [0, 1, 2];
const CLOSE_WITHIN_MS = 300;

const shared = {
  /** The state of the worker's inspector session. */
  connection: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)),
  requests: newRequestLog(),
};

/**
 * @typedef {{ keepProfiling: number } | { mapOf: string }} Question
 * @typedef {{ close?: true, route?: string, url?: string, map?: import('node:module').SourceMapPayload }} Message
 */

/**
 * Keeps one more profile open. When its last one ends, V8 drops what it knows of the code, and stalls the service to
 * gather it again.
 * @param {number} number
 */
function keepProfiling(number) {
  const { profile, profileEnd } = /** @type {Console} */ (require('node:inspector').console);
  profile(`loadlab ${number}`);
  if (number > 0) profileEnd(`loadlab ${number - 1}`);
}

/**
 * Node prints "Waiting for the debugger to disconnect" if the process ends with a session open.
 * @param {() => void} askToClose
 */
function closeBeforeTheEnd(askToClose) {
  const { connection } = shared;
  const close = () => {
    if (Atomics.compareExchange(connection, 0, UNUSED, CLOSED) !== OPEN) return;
    askToClose();
    Atomics.wait(connection, 0, OPEN, CLOSE_WITHIN_MS);
    // The session's end reaches this thread as an interrupt, which a wait lets in.
    Atomics.wait(connection, 0, CLOSED, 1);
  };
  // First, as a listener that calls `process.exit` is the last to run.
  process.prependListener('exit', close);

  // Every `process.kill` comes here, also one that the service took hold of before now.
  const kill = Reflect.get(process, '_kill');
  Reflect.set(process, '_kill', (/** @type {number} */ pid, /** @type {number} */ signal) => {
    const names = Object.entries(constants.signals).flatMap(([name, number]) => (number === signal ? name : []));
    const isUnhandled = names.length > 0 && names.every((name) => process.listenerCount(name) === 0);
    if (isUnhandled && [0, -1, process.pid, -process.pid].includes(Number(pid))) close();
    return kill.call(process, pid, signal);
  });
}

/** @param {import('node:worker_threads').Worker} worker */
function serve(worker) {
  /** @param {Message} message */
  const tell = (message) => worker.postMessage(message);
  worker.on('message', (/** @type {Question} */ question) => {
    try {
      if ('mapOf' in question) tell({ url: question.mapOf, map: findSourceMap(question.mapOf)?.payload });
      else keepProfiling(question.keepProfiling);
    } catch {
      // It would reach the service as an uncaught exception. The sampler can do without an answer.
    }
  });
  logRequests(shared.requests, (route) => tell({ route }));
  closeBeforeTheEnd(() => tell({ close: true }));
}

module.exports = { CLOSED, OPEN, UNUSED, serve, shared };
