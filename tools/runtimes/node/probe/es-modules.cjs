// Node has no public list of the ES modules that it has loaded. A loader hook would change how they load, and the
// debugger would turn V8's compilation cache off, so this reads the loader's own cache.
const { register } = require('node:module');

/** Node's private `require`, which the inspector finds in the scope of one of the loader's functions. */
function privateRequire() {
  const session = new (require('node:inspector').Session)();
  /**
   * A session of the same thread answers at once.
   * @param {string} method
   * @param {object} params
   * @returns {any}
   */
  const post = (method, params) => {
    let reply;
    session.post(method, params, (_, result) => (reply = result));
    return reply;
  };
  /** @param {{ objectId: string }} object */
  const membersOf = ({ objectId }) => {
    const { result, internalProperties = [] } = post('Runtime.getProperties', { objectId, ownProperties: true });
    return Object.fromEntries([...result, ...internalProperties].map(({ name, value }) => [name, value]));
  };

  /** @type {{ register: unknown, found?: (id: string) => any }} */
  const box = { register };
  const key = Symbol.for('loadlab.box');
  Reflect.set(process, key, box);
  session.connect();
  try {
    const remote = post('Runtime.evaluate', { expression: `process[Symbol.for('${key.description}')]` }).result;
    const scopes = membersOf(membersOf(remote).register)['[[Scopes]]'];
    post('Runtime.callFunctionOn', {
      objectId: remote.objectId,
      functionDeclaration: 'function (found) { this.found = found; }',
      arguments: [{ objectId: membersOf(membersOf(scopes)[0]).require.objectId }],
    });
    return /** @type {(id: string) => any} */ (box.found);
  } finally {
    session.disconnect();
    Reflect.deleteProperty(process, key);
  }
}

/** @type {{ loadCache: Map<string, unknown> } | undefined} */
let loader;

/** The URLs of this thread's ES modules. Throws on a Node that keeps them elsewhere. */
function esModules() {
  loader ??= privateRequire()('internal/modules/esm/loader').getOrInitializeCascadedLoader();
  return [...(loader?.loadCache.keys() ?? [])];
}

module.exports = { esModules };
