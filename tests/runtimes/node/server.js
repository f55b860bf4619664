// A service whose /orders has the fault that FAULT names.
import { execSync } from 'node:child_process';
import { pbkdf2Sync, randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';

const fault = process.env.FAULT ?? 'none';
const cells = new Int32Array(new SharedArrayBuffer(12));
const [NEVER, LOCK, ANSWER] = [0, 1, 2];
const catalogue = Array.from({ length: fault === 'parse' ? 50_000 : 20 }, (_, id) => ({ id, name: `Item ${id}` }));
const catalogueText = JSON.stringify(catalogue);
const kept = [];
const waiting = [];
let freePlaces = 2;

// Holds the lock for a while, or answers after a while.
const HELPER = `
  const { parentPort, workerData: cells } = require('node:worker_threads');
  parentPort.on('message', ([cell, value]) => {
    Atomics.wait(cells, ${NEVER}, 0, 40);
    Atomics.store(cells, cell, value);
    Atomics.notify(cells, cell);
  });`;
const helper = ['lock', 'wait'].includes(fault) && new Worker(HELPER, { eval: true, workerData: cells, execArgv: [] });

const orders = {
  none() {},

  sleep() {
    Atomics.wait(cells, NEVER, 0, 40); // FAULT:sleep
  },

  wait() {
    Atomics.store(cells, ANSWER, 0);
    helper.postMessage([ANSWER, 1]);
    Atomics.wait(cells, ANSWER, 0); // FAULT:wait
  },

  lock() {
    while (Atomics.compareExchange(cells, LOCK, 0, 1) !== 0) {
      Atomics.wait(cells, LOCK, 1); // FAULT:lock
    }
    helper.postMessage([LOCK, 0]);
  },

  loop() {
    let total = 0;
    for (let step = 0; step < 5e6; step++) total += Math.sqrt(step) % 7; // FAULT:loop
    return total;
  },

  memory() {
    kept.push(Array.from({ length: 100_000 }, (_, id) => ({ id, tags: [id] }))); // FAULT:memory
    if (kept.length > 10) kept.shift();
  },

  async awaited() {
    await delay(200); // FAULT:awaited
  },

  async limit() {
    if (freePlaces-- <= 0) await new Promise((resolve) => waiting.push(resolve)); // FAULT:limit
    await delay(50);
    freePlaces++;
    waiting.shift()?.();
  },

  child() {
    const command = 'sleep 0.05';
    return execSync(command).length; // FAULT:child
  },

  hash() {
    const salt = randomBytes(16);
    const key = pbkdf2Sync('secret', salt, 100_000, 32, 'sha256'); // FAULT:hash
    return key.toString('hex');
  },

  parse() {
    const items = JSON.parse(catalogueText); // FAULT:parse
    return String(items.length);
  },

  endless() {
    for (let step = 0; ; step++) cells[ANSWER] = step; // FAULT:endless
  },
};

const routes = {
  '/health': () => 'ok',
  '/a': () => catalogue[0],
  '/b': () => catalogue.slice(0, 20),
  '/c': () => delay(2, 'ok'),
  '/orders': orders[fault],
};

setInterval(() => catalogue.at(-1).id++, 100);

createServer(async (request, response) => {
  const route = routes[`/${request.url.split(/[/?]/)[1]}`];
  response.statusCode = route ? 200 : 404;
  response.end(JSON.stringify((await route?.()) ?? null));
}).listen(Number(process.env.PORT), '127.0.0.1');
