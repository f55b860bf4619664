// Whether the service may make calls, which decides if an extra run is worth its time.
const { createRequire } = require('node:module');
const { Socket } = require('node:net');
const { findDriver } = require('./drivers.cjs');

const LOOK_EVERY_MS = 1000;

const { cache } = createRequire(__filename);

/** @returns {Int32Array} Becomes 1 once a socket has connected or a driver is loaded. The worker reads it. */
function watchForClients() {
  const hasClients = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));

  const original = Socket.prototype.connect;
  Socket.prototype.connect = function connect(/** @type {unknown[]} */ ...args) {
    hasClients[0] = 1;
    return Reflect.apply(original, this, args);
  };

  // A database inside the process needs no socket.
  let seenCount = 0;
  const look = () => {
    const files = Object.keys(cache);
    const hasDriver = files.slice(seenCount).some((file) => findDriver(file.replaceAll('\\', '/')));
    if (hasDriver || Reflect.get(process, 'moduleLoadList').includes('NativeModule sqlite')) hasClients[0] = 1;
    if (hasClients[0]) clearInterval(timer);
    seenCount = files.length;
  };
  const timer = setInterval(look, LOOK_EVERY_MS).unref();
  return hasClients;
}

module.exports = { watchForClients };
