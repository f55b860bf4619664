// The service of the gate's benchmarks. Each endpoint does a fixed amount of work, so it takes longer on a busy machine.
const { createServer, get } = require('node:http');
const { join } = require('node:path');

/** For each path, in about milliseconds. */
const work = require(join(process.cwd(), 'work.json'));
const STEPS_A_MS = 500_000;

function compute(amount) {
  let hash = 1;
  for (let step = 0; step < amount * STEPS_A_MS; step++) hash = (Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d) + 1) | 0;
  return hash;
}

createServer((request, response) => {
  const amount = work[request.url.slice(1)] ?? 0;
  // With a database, the work is done there, under its one lock.
  if (process.env.DATABASE_URL) get(`${process.env.DATABASE_URL}/${amount}`, (reply) => reply.pipe(response));
  else response.end(String(compute(amount)));
}).listen(process.env.PORT, '127.0.0.1');
