// A driver that a bundler has copied into the service is no file of its own, and so gets no hook. It would pass for a
// service without queries, but its first message to the server gives it away.
const { Socket } = require('node:net');
const { guarded } = require('./events.cjs');
const { wrap } = require('./wrap.cjs');

/** @type {{ name: string, drivers: RegExp, opens: (message: Buffer) => boolean }[]} */
const PROTOCOLS = [
  {
    name: 'PostgreSQL',
    drivers: /^(pg|postgres)$/,
    // Version 3 of the protocol, or a request for TLS.
    opens: (message) => /^0000.{4}(0003000.|04d2162f)/.test(message.toString('hex', 0, 8)),
  },
  {
    name: 'MySQL',
    drivers: /^(mysql|mariadb)/,
    // Packet 1, since the server speaks first, with its reserved bytes.
    opens: (message) => /^.{4}0001.{18}0{38}/.test(message.toString('hex', 0, 32)),
  },
  { name: 'Redis', drivers: /redis|valkey/, opens: (message) => /^\*\d+\r\n\$/.test(message.toString('latin1', 0, 8)) },
];

/** @type {Set<typeof PROTOCOLS[number]>} */
const spoken = new Set();

/** @param {Socket} socket */
function readFirstMessage(socket) {
  let hasWritten = false;
  wrap(socket, 'write', (write, _, args) => {
    const [chunk] = args;
    if (!hasWritten && (typeof chunk === 'string' || Buffer.isBuffer(chunk))) {
      const start = Buffer.from(chunk.slice(0, 32));
      for (const protocol of PROTOCOLS) if (protocol.opens(start)) spoken.add(protocol);
    }
    hasWritten = true;
    return Reflect.apply(write, socket, args);
  });
}

function watchProtocols() {
  wrap(Socket.prototype, 'connect', (connect, socket, args) => {
    // First, as it resets `write`.
    const result = Reflect.apply(connect, socket, args);
    guarded(() => readFirstMessage(socket));
    return result;
  });
}

/** @param {string[]} loaded The drivers that are files of their own. */
const listBundled = (loaded) =>
  [...spoken]
    .filter(({ drivers }) => !loaded.some((name) => drivers.test(name)))
    .map(({ name }) => `a bundled ${name} driver`);

module.exports = { listBundled, watchProtocols };
