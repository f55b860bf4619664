// Finds the user's line of a call. An ORM awaits before it queries, so the line is in the latest stack, among those
// that led to the call, on which a function of the user's was running.
const { findSourceMap, SourceMap } = require('node:module');
const { Scripts } = require('../scripts.cjs');
const { linesThatReturn } = require('../source-text.cjs');
const { runInContext, STACK_FRAMES } = require('./context.cjs');

const MOST_FRAMES = 6;
const MOST_PLACES = 10_000;
const INLINE_MAP = /^\/\/# sourceMappingURL=data:[^,]*base64,(.*)/m;

/**
 * @typedef {{ function: string, file: string | null, line: number | null }} Frame
 * @typedef {{ frames: Frame[], isLatest: boolean }} OwnFrames
 *   Earlier stacks do not count if one of the frames is running, or if one may be, beyond the part that was taken.
 * @typedef {{ holder?: { stack?: unknown }, own?: OwnFrames, earlier?: Trace, length: number }} Trace
 */

/** @type {Scripts} */
let scripts;
/** @type {Map<string, string>} What loaders have compiled in memory, by file, in base64. */
const inlineMaps = new Map();
/** @type {Map<string, Frame | null>} */
const places = new Map();

/** @param {import('../start.cjs').Settings} settings */
function findFramesIn(settings) {
  // The measured run has warned of lines that cannot be had.
  scripts = new Scripts(settings, () => {});
}

/**
 * @param {string} file
 * @param {string} code As a loader hands it to Node, which keeps its map only under --enable-source-maps.
 */
function noteCompiled(file, code) {
  const script = scripts.at(file);
  const map = script.own && INLINE_MAP.exec(code)?.[1];
  if (map && code !== script.lines.join('\n')) inlineMaps.set(file, map);
}

/**
 * @param {string} url
 * @param {import('../scripts.cjs').Script} script
 */
function mapInMemory(url, script) {
  const inline = inlineMaps.get(script.name);
  if (inline) return new SourceMap(JSON.parse(Buffer.from(inline, 'base64').toString()));
  return (script.isTypeScript && findSourceMap(url)) || null;
}

/** @param {string} url */
function findScript(url) {
  const script = scripts.at(url);
  if (script.own && script.inMemory === undefined) script.inMemory = mapInMemory(url, script);
  return script;
}

/**
 * @param {NodeJS.CallSite} site
 * @param {import('../scripts.cjs').Script} script
 * @param {boolean} isStarting An async function that has just made its promise. That leads to a call only by being
 *   resolved with a query builder, which starts once the function has returned it.
 * @returns {Frame | null}
 */
function locate(site, script, isStarting) {
  /** @param {number | null} position */
  const fromZero = (position) => (position ?? 1) - 1;
  const [line, column] = [fromZero(site.getLineNumber()), fromZero(site.getColumnNumber())];
  const start = {
    lineNumber: fromZero(site.getEnclosingLineNumber()),
    columnNumber: fromZero(site.getEnclosingColumnNumber()),
  };
  const reached = script.lineInFile(line, column);
  const isAtHead = isStarting && line === start.lineNumber;
  const returns = isAtHead ? linesThatReturn(script.lines, reached) : [];
  const place = returns.length === 1 ? script.place(start, returns[0]) : script.place(start, reached, column);
  return place.own ? { function: site.getFunctionName() || '(anonymous)', file: place.file, line: place.line } : null;
}

/**
 * @param {{ stack?: unknown }} holder
 * @returns {NodeJS.CallSite[]}
 */
function readSites(holder) {
  const { prepareStackTrace } = Error;
  Error.prepareStackTrace = (_, sites) => sites;
  try {
    return Array.isArray(holder.stack) ? holder.stack : [];
  } finally {
    Error.prepareStackTrace = prepareStackTrace;
  }
}

/** @param {Trace} trace */
function readOwnFrames(trace) {
  if (trace.own) return trace.own;
  const sites = readSites(trace.holder ?? {});
  /** @type {OwnFrames} */
  const own = { frames: [], isLatest: sites.length === STACK_FRAMES && !sites.at(-1)?.isAsync() };
  let callee;
  for (const site of sites) {
    const url = site.getFileName();
    const isStarting = callee === 'node:internal/async_hooks' || callee === 'node:internal/promise_hooks';
    callee = url;
    if (!url) continue;
    const script = findScript(url);
    const isBottom = script.isProbe && site.getFunctionName() === runInContext.name;
    if (isBottom && own.frames.length === 0) own.isLatest = false;
    if (isBottom || own.frames.length === MOST_FRAMES) break;
    if (!script.own) continue;
    const key = `${site.getPosition()} ${url}`;
    if (places.size > MOST_PLACES) places.clear();
    if (!places.has(key)) places.set(key, locate(site, script, isStarting));
    const frame = places.get(key);
    if (!frame) continue;
    own.frames.push(frame);
    own.isLatest ||= !site.isAsync();
  }
  trace.holder = undefined;
  return (trace.own = own);
}

/**
 * @param {Trace} latest
 * @returns {OwnFrames}
 */
function findOwnFrames(latest) {
  /** @type {OwnFrames} */
  let awaiting = { frames: [], isLatest: false };
  for (let trace = /** @type {Trace | undefined} */ (latest); trace; trace = trace.earlier) {
    const own = readOwnFrames(trace);
    if (own.isLatest) return own.frames.length > 0 ? own : { ...awaiting, isLatest: true };
    if (awaiting.frames.length === 0) awaiting = own;
  }
  return awaiting;
}

/** @param {Trace} trace Keeps its answer, and lets go of the earlier ones. */
function shortenChain(trace) {
  Object.assign(trace, { own: findOwnFrames(trace), earlier: undefined, length: 1 });
}

module.exports = { findFramesIn, findOwnFrames, findScript, noteCompiled, readOwnFrames, shortenChain };
