// Turns one of V8's profiles into weighted stacks. Lines count from 0 until a script places them.
const { atomicsWaitAt, linesThatCall, namesImportedFrom } = require('./source-text.cjs');

/** Starting a profile adds a sample that stands for no time. */
const SHORTEST_MS = 0.1;

/**
 * @typedef {import('./stacks-file.cjs').Stack} Stack
 * @typedef {import('node:inspector').Runtime.CallFrame & { script: import('./scripts.cjs').Script }} Step
 */

/**
 * @param {import('node:inspector').Profiler.Profile} profile
 * @param {import('./scripts.cjs').Scripts} scripts
 * @param {(microseconds: number) => string | null} routeAt The request that had begun last.
 * @returns {Stack[]}
 */
function stacksOf({ nodes, startTime, samples = [], timeDeltas = [] }, scripts, routeAt) {
  /** @type {Map<number, Map<string | null, number>>} The milliseconds of each node, by route. */
  const times = new Map();
  let time = startTime;
  for (const [index, id] of samples.entries()) {
    const delta = timeDeltas[index] ?? 0;
    const route = routeAt((time += delta));
    const byRoute = times.get(id) ?? new Map();
    times.set(id, byRoute.set(route, (byRoute.get(route) ?? 0) + delta / 1000));
  }
  const parents = new Map(nodes.flatMap((node) => (node.children ?? []).map((child) => [child, node])));

  return nodes.flatMap((node) => {
    const byRoute = [...(times.get(node.id) ?? [])].filter(([, ms]) => ms >= SHORTEST_MS);
    if (byRoute.length === 0 || node.callFrame.functionName === '(idle)') return [];
    if (node.callFrame.functionName === '(garbage collector)') {
      return byRoute.map(([, ms]) => ({ frames: [], activity: 'gc', route: null, ms }));
    }

    /** @type {Step[]} */
    const path = [];
    for (let at = node, parent; (parent = parents.get(at.id)); at = parent) {
      const { url, lineNumber, columnNumber } = at.callFrame;
      const script = scripts.at(url);
      path.unshift({ ...at.callFrame, lineNumber: script.lineInFile(lineNumber, columnNumber), script });
    }
    const hasOwnCode = path.some((step) => step.script.own);
    const steps = path.filter((step) => !step.script.isProbe);
    if (steps.length < path.length && !hasOwnCode) return [];
    const isInHandler = hasOwnCode && path.some((step) => step.functionName === 'parserOnIncoming');

    const leaf = path.findLast((step) => step.url);
    const ticks = (leaf?.script.isProbe ? undefined : node.positionTicks) ?? [];
    const total = ticks.reduce((sum, tick) => sum + tick.ticks, 0);
    const lines =
      total === 0
        ? [{ line: undefined, share: 1 }]
        : ticks.map((tick) => ({ line: leaf?.script.wholeLineInFile(tick.line - 1), share: tick.ticks / total }));
    return lines.flatMap(({ line, share }) => {
      const stack = stackOf(steps, line);
      return byRoute.map(([route, ms]) => ({ ...stack, route: isInHandler ? route : null, ms: ms * share }));
    });
  });
}

/**
 * @param {Step[]} path
 * @param {number | undefined} leafLine Belongs to the deepest function that has a script: native ones have no lines.
 */
function stackOf(path, leafLine) {
  const leaf = path.findLast((step) => step.url);
  const frames = path.map((step, index) => {
    const name = step.functionName || '(anonymous)';
    if (!step.script.own) return { name, ...step.script.place(step) };
    const line = (step === leaf ? leafLine : undefined) ?? lineOfCall(step, path[index + 1]);
    return { name, ...step.script.place(step, line) };
  });
  return { frames, activity: activityOf(path, leaf, leafLine) };
}

/**
 * Where a function calls the next: the only line that names the callee, or else what was imported from its package.
 * @param {Step} caller
 * @param {import('node:inspector').Runtime.CallFrame | undefined} callee
 */
function lineOfCall({ script, lineNumber }, callee) {
  if (!callee) return undefined;
  const named = linesThatCall(script.lines, lineNumber, /[\w$]+$/.exec(callee.functionName) ?? []);
  const lines =
    named.length > 0 ? named : linesThatCall(script.lines, lineNumber, namesImportedFrom(script.lines, callee.url));
  return lines.length === 1 ? lines[0] : undefined;
}

/**
 * @param {Step[]} path
 * @param {Step | undefined} leaf
 * @param {number | undefined} line
 * @returns {Stack['activity']}
 */
function activityOf(path, leaf, line) {
  if (!leaf) return 'cpu';
  const isInNativeCode = leaf !== path.at(-1);
  if (isInNativeCode && /^node:(internal\/)?child_process$/.test(leaf.url)) return 'wait';
  if (isInNativeCode && /^node:(internal\/)?fs\b/.test(leaf.url)) return 'io';
  return (line !== undefined && atomicsWaitAt(leaf.script.lines, line)) || 'cpu';
}

module.exports = { lineOfCall, stacksOf };
