// Ways to learn when a call begins and ends, which leave its result, its errors and its callbacks as they were.
const { currentContext, INSIDE_DRIVER, runInContext, stepFrom } = require('./context.cjs');
const { guarded } = require('./events.cjs');

/** @typedef {import('./record.cjs').End} End */

/**
 * Replaces a method, which may be an inherited one.
 * @param {any} target
 * @param {string} name
 * @param {(original: Function, self: any, args: any[]) => unknown} replacement
 */
function wrap(target, name, replacement) {
  const own = Object.getOwnPropertyDescriptor(target, name);
  const method = target[name];
  if (typeof method !== 'function') throw new Error(`there is no method ${name}.`);
  /** @this {unknown} */
  const value = function (/** @type {any[]} */ ...args) {
    return replacement(own ? method : Object.getPrototypeOf(target)[name], this, args);
  };
  // An instance's wrapper is made for each call, and must be cheap.
  if (own) Object.defineProperties(value, { name: { value: method.name }, length: { value: method.length } });
  Object.defineProperty(target, name, { value, writable: true, configurable: true, enumerable: own?.enumerable });
}

/**
 * Wraps a method of a driver or a pool. What it does meanwhile is its own affair, and is not recorded.
 * @param {any} target
 * @param {string} name
 * @param {(self: any, args: any[]) => End | undefined | void} begin
 * @param {(end: End, args: any[], self: any) => ((result: any) => unknown) | undefined} [follow] Arranges for the end.
 *   It may replace a callback in `args`, or give a function that turns the method's result into the one to return.
 */
function watch(target, name, begin, follow = byCallbackOrPromise) {
  wrap(target, name, (original, self, args) => {
    const end = guarded(() => begin(self, args)) || undefined;
    const onReturn = end && guarded(() => follow(end, args, self));
    try {
      const result = runInContext(INSIDE_DRIVER, original, self, args);
      return (onReturn && guarded(() => onReturn(result))) ?? result;
    } catch (error) {
      end?.(true);
      throw error;
    }
  });
}

/**
 * A callback that ends the call and goes on in the caller's context. A driver would run it in that of its socket, and
 * a full pool in that of whoever gave a connection back.
 * @param {End} end
 * @param {Function} callback
 */
function endingCallback(end, callback) {
  const context = stepFrom(currentContext());
  /** @this {unknown} */
  return function (/** @type {unknown[]} */ ...args) {
    end(Boolean(args[0]), args[1]);
    return runInContext(context, callback, this, args);
  };
}

/**
 * Tells whether there is a callback.
 * @param {End} end
 * @param {any[]} args
 */
function replaceCallback(end, args) {
  const at = args.findLastIndex((argument) => typeof argument === 'function');
  if (at >= 0) args[at] = endingCallback(end, args[at]);
  return at >= 0;
}

/**
 * Gives a new promise, as a handler on the old one would hide a rejection that the service does not handle.
 * @param {End} end
 * @param {Promise<unknown>} promise
 */
function endingPromise(end, promise) {
  return promise.then(
    (result) => (end(false, result), result),
    (error) => {
      end(true);
      throw error;
    },
  );
}

/**
 * Needs no listener, which would change what an 'error' does. The listeners run in the context that is given.
 * @param {End} end
 * @param {import('node:events').EventEmitter} emitter
 * @param {string[]} lastEvents
 */
function endOnEvents(end, emitter, lastEvents, context = stepFrom(currentContext())) {
  wrap(emitter, 'emit', (emit, self, args) => {
    if (args[0] === 'error' || lastEvents.includes(args[0])) end(args[0] === 'error');
    return runInContext(context, emit, self, args);
  });
}

/**
 * @param {End} end
 * @param {any[]} args
 */
function byCallbackOrPromise(end, args) {
  if (replaceCallback(end, args)) return undefined;
  return (/** @type {any} */ result) => (result?.then ? endingPromise(end, result) : end());
}

/** @param {End} end */
const byReturn = (end) => () => end();

module.exports = {
  byCallbackOrPromise,
  byReturn,
  endingCallback,
  endingPromise,
  endOnEvents,
  replaceCallback,
  watch,
  wrap,
};
