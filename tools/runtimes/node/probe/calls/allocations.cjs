// Which of the user's lines allocated what is still alive. V8 samples its own heap, in which no buffer's bytes lie.
const crypto = require('node:crypto');
const { setFlagsFromString } = require('node:v8');
const { types } = require('node:util');
const { lineOfCall } = require('../profile.cjs');
const { traceHere } = require('./context.cjs');
const { guarded } = require('./events.cjs');
const { findScript, readOwnFrames } = require('./frames.cjs');
const { wrap } = require('./wrap.cjs');

const SAMPLE_BYTES = 8192;

/**
 * @typedef {import('./frames.cjs').Frame} Frame
 * @typedef {import('node:inspector').HeapProfiler.SamplingHeapProfileNode} ProfileNode
 */

/** @type {import('node:inspector').Session | undefined} */
let session;
/** @type {{ buffer: WeakRef<Buffer>, site: Frame, bytes: number }[]} */
let buffers = [];
/** @type {WeakSet<Buffer>} One way to make a buffer may use another. */
const seen = new WeakSet();

/** @param {Buffer} buffer */
function sampleBuffer(buffer) {
  if (seen.has(buffer)) return;
  seen.add(buffer);
  if (Math.random() * SAMPLE_BYTES >= buffer.length) return;
  const [site] = readOwnFrames(traceHere(undefined)).frames;
  if (site) buffers.push({ buffer: new WeakRef(buffer), site, bytes: Math.max(buffer.length, SAMPLE_BYTES) });
}

/**
 * @param {object} owner
 * @param {string} name
 */
function watchBuffers(owner, name) {
  wrap(owner, name, (make, self, args) => {
    const made = Reflect.apply(make, self, args);
    if (session && Buffer.isBuffer(made) && !types.isAnyArrayBuffer(args[0])) guarded(() => sampleBuffer(made));
    return made;
  });
}

/** What cannot wait until the service's code has loaded. */
function prepareTracing() {
  watchBuffers(crypto, 'randomBytes');
  // V8 would put what an inlined function allocates down to its caller.
  setFlagsFromString('--no-turbo-inlining');
  if (parseInt(process.versions.v8) >= 12) setFlagsFromString('--no-maglev-inlining');
}

function startTracing() {
  const starting = new (require('node:inspector').Session)();
  starting.connect();
  starting.post('HeapProfiler.startSampling', { samplingInterval: SAMPLE_BYTES });
  for (const name of ['alloc', 'allocUnsafe', 'allocUnsafeSlow', 'concat', 'from']) watchBuffers(Buffer, name);
  return starting;
}

/**
 * The profile knows functions alone. A line is known where only one of them names the callee.
 * @param {ProfileNode} caller
 * @param {ProfileNode} [callee]
 * @returns {Frame | undefined}
 */
function locate({ callFrame }, callee) {
  const script = findScript(callFrame.url);
  if (!script.own) return undefined;
  const step = { ...callFrame, lineNumber: script.lineInFile(callFrame.lineNumber, callFrame.columnNumber), script };
  const { own, file, line } = script.place(step, lineOfCall(step, callee?.callFrame));
  const start = line === null && script.place(step, step.lineNumber, step.columnNumber).line;
  const name = step.functionName || (start ? `the function at line ${start}` : '(anonymous)');
  return own ? { function: name, file, line } : undefined;
}

/**
 * @param {ProfileNode} node
 * @param {Frame | undefined} outer The deepest own line on the way to the node.
 * @param {(site: Frame, bytes: number) => void} add
 */
function visit(node, outer, add) {
  const site = node.selfSize > 0 && !findScript(node.callFrame.url).isProbe && (locate(node) ?? outer);
  if (site) add(site, node.selfSize);
  for (const child of node.children) visit(child, locate(node, child) ?? outer, add);
}

/** Just after a full collection. The first call starts the tracing. */
function countKept() {
  session ??= startTracing();
  /** @type {Map<string, Frame & { bytes: number }>} */
  const sites = new Map();
  /** @type {Parameters<typeof visit>[2]} */
  const add = (site, bytes) => {
    const key = JSON.stringify(site);
    sites.set(key, { ...site, bytes: bytes + (sites.get(key)?.bytes ?? 0) });
  };
  buffers = buffers.filter(({ buffer }) => buffer.deref());
  for (const { site, bytes } of buffers) add(site, bytes);
  // A session on the same thread answers at once.
  session.post('HeapProfiler.getSamplingProfile', (error, answer) => {
    if (!error) guarded(() => visit(answer.profile.head, undefined, add));
  });
  return [...sites.values()];
}

module.exports = { countKept, prepareTracing };
