// A pipeline or a transaction is one round trip, and so one query.
const { beginQuery } = require('../record.cjs');
const { endingCallback, endingPromise, watch, wrap } = require('../wrap.cjs');

/** What clients send of their own accord, as they connect and while they are idle. */
const HOUSEKEEPING = new Set(['AUTH', 'CLIENT', 'CLUSTER', 'HELLO', 'INFO', 'PING', 'QUIT', 'READONLY', 'SELECT']);

/** @param {unknown} command */
function beginCommand(command) {
  const name = String(command).toUpperCase();
  return HOUSEKEEPING.has(name) ? undefined : beginQuery('redis', name);
}

/** @param {any} exports */
function hookIoredis({ default: { prototype } }) {
  /** @type {WeakSet<object>} One that waited for the connection comes again. */
  const sent = new WeakSet();
  watch(
    prototype,
    'sendCommand',
    (_, [command, pipeline]) => (pipeline || sent.has(command) ? undefined : beginCommand(command.name)),
    (end, [command]) => {
      sent.add(command);
      for (const name of ['resolve', 'reject']) {
        wrap(command, name, (settle, self, args) => (end(name === 'reject'), Reflect.apply(settle, self, args)));
      }
      return undefined;
    },
  );
}

/** @param {any} pipeline Inside a transaction, `exec` only adds the command EXEC. */
const isSending = (pipeline) => pipeline.length > 0 && !pipeline._transactions;

/** @param {any} exports */
function hookPipeline({ default: { prototype } }) {
  watch(prototype, 'exec', (pipeline) => (isSending(pipeline) ? beginQuery('redis', 'PIPELINE') : undefined));
}

/** @param {any} exports */
function hookNodeRedis({ default: { prototype } }) {
  /** @type {{ id: unknown, unanswered: number, end: import('../record.cjs').End | undefined } | undefined} */
  let latest;
  /** @type {(queue: unknown, args: any[]) => import('../record.cjs').End | undefined} */
  const begin = (_, [[name], { chainId: id } = {}]) => {
    if (!id || HOUSEKEEPING.has(name)) return beginCommand(name);
    const chain = latest && latest.id === id ? latest : { id, unanswered: 0, end: beginQuery('redis', 'PIPELINE') };
    latest = chain;
    chain.unanswered++;
    return (hasFailed) => (--chain.unanswered === 0 || hasFailed) && chain.end?.(hasFailed);
  };
  watch(prototype, 'addCommand', begin, (end) => (promise) => endingPromise(end, promise));
  // Newer versions queue a chain in one piece.
  if (!prototype.addBatch) return;
  watch(
    prototype,
    'addBatch',
    (_, [commands]) => (commands.length > 0 ? beginQuery('redis', 'PIPELINE') : undefined),
    (end) => (replies) => [...replies.slice(0, -1), endingPromise(end, replies.at(-1))],
  );
}

/** @param {any} exports Of version 3 or older. Newer ones stand on @redis/client. */
function hookOldNodeRedis({ RedisClient }) {
  /** @type {WeakSet<object>} One that waited for the connection comes again. */
  const sent = new WeakSet();
  watch(
    RedisClient.prototype,
    'internal_send_command',
    (_, [command]) => (sent.has(command) ? undefined : beginCommand(command.command)),
    (end, [command]) => {
      sent.add(command);
      if (command.callback) command.callback = endingCallback(end, command.callback);
      else end();
      return undefined;
    },
  );
}

module.exports = { hookIoredis, hookNodeRedis, hookOldNodeRedis, hookPipeline };
