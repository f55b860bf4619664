/**
 * A variable that a function can see, which only the inspector can reach from outside. Throws if there is none.
 * @param {Function} owner
 * @param {string} name
 * @returns {any}
 */
function readClosure(owner, name) {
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
  const listMembers = ({ objectId }) => {
    const { result, internalProperties = [] } = post('Runtime.getProperties', { objectId, ownProperties: true });
    return Object.fromEntries([...result, ...internalProperties].map(({ name, value }) => [name, value]));
  };

  /** @type {{ owner: Function, found?: unknown }} */
  const box = { owner };
  const key = Symbol.for('loadlab.box');
  Reflect.set(process, key, box);
  session.connect();
  try {
    const remote = post('Runtime.evaluate', { expression: `process[Symbol.for('${key.description}')]` }).result;
    const scopes = listMembers(listMembers(listMembers(remote).owner)['[[Scopes]]']);
    let variable;
    for (let depth = 0; !variable; depth++) variable = listMembers(scopes[depth])[name];
    post('Runtime.callFunctionOn', {
      objectId: remote.objectId,
      functionDeclaration: 'function (found) { this.found = found; }',
      arguments: [{ objectId: variable.objectId }],
    });
    return box.found;
  } finally {
    session.disconnect();
    Reflect.deleteProperty(process, key);
  }
}

module.exports = { readClosure };
