// Carries a request, and the stacks that led to the present moment, through promises, timers and callbacks. It is apart
// from AsyncLocalStorage, since binding a callback with that would change what the service's own stores hold.
const { createHook, executionAsyncResource } = require('node:async_hooks');

const STACK_FRAMES = 50;
const LONGEST_CHAIN = 100;

/**
 * @typedef {import('./frames.cjs').Trace} Trace
 * @typedef {object} Request
 * @property {number} id
 * @property {WeakMap<Context, Trace> | null} traces Null once it is over, as a stack keeps the service's objects alive.
 * @typedef {{ request: Request | null }} Context
 */

/**
 * Inside a driver or a pool, where a statement is housekeeping, or has been recorded already.
 * @type {Context}
 */
const INSIDE_DRIVER = { request: null };

class Returning {
  /** @param {object} object */
  constructor(object) {
    return object;
  }
}

/** Adds private fields to any object, where the service cannot see them. */
class Carrier extends Returning {
  /** @type {Context | undefined} */
  #context;

  /** @param {object} resource */
  static get(resource) {
    return #context in resource ? resource.#context : undefined;
  }

  /**
   * @param {object} resource
   * @param {Context | undefined} context
   */
  static set(resource, context) {
    if (!context && !(#context in resource)) return;
    const carrier = #context in resource ? resource : new Carrier(resource);
    carrier.#context = context;
  }
}

const currentContext = () => Carrier.get(executionAsyncResource());

/**
 * A stack is read only down to this function: what lies below it may be another request's.
 * @param {Context | undefined} context
 * @param {Function} action
 * @param {unknown} self
 * @param {unknown[]} args
 */
function runInContext(context, action, self, args) {
  const resource = executionAsyncResource();
  const outer = Carrier.get(resource);
  Carrier.set(resource, context);
  try {
    return Reflect.apply(action, self, args);
  } finally {
    Carrier.set(resource, outer);
  }
}

/**
 * The present stack, after those that led to the context. V8 puts off the work until the stack is read.
 * @param {Context | undefined} context
 * @returns {Trace}
 */
function traceHere(context) {
  const earlier = context?.request?.traces?.get(context);
  const trace = { holder: {}, earlier, length: (earlier?.length ?? 0) + 1 };
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = STACK_FRAMES;
  Error.captureStackTrace(trace.holder, traceHere);
  Error.stackTraceLimit = limit;
  return trace;
}

/** @type {(trace: Trace) => void} */
let shorten;

/**
 * A context that also knows the present stack.
 * @param {Context | undefined} context
 * @returns {Context | undefined}
 */
function stepFrom(context) {
  const request = context?.request;
  if (!request?.traces) return context;
  const [next, trace] = [{ request }, traceHere(context)];
  if (trace.length > LONGEST_CHAIN) shorten(trace);
  request.traces.set(next, trace);
  return next;
}

/** @param {(trace: Trace) => void} shortenChain */
function followContexts(shortenChain) {
  shorten = shortenChain;
  createHook({
    init(_id, type, _trigger, resource) {
      const context = currentContext();
      // A driver's sockets outlive the call that opened them, and the service listens to them too.
      Carrier.set(resource, context === INSIDE_DRIVER && type !== 'PROMISE' ? undefined : stepFrom(context));
    },
  }).enable();
}

module.exports = { currentContext, followContexts, INSIDE_DRIVER, runInContext, STACK_FRAMES, stepFrom, traceHere };
