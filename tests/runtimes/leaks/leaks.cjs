// Each request keeps about 40 kB at each marked line. The others make garbage, or replace what they made before.
const { randomBytes } = require('node:crypto');
const { createServer } = require('node:http');
const { parse } = require('node:querystring');

const kept = [];
const latest = [];
const QUERY = Array.from({ length: 5000 }, () => 'id=').join('&');
let count = 0;

function keepBuffers() {
  latest[count++ % 3] = Buffer.alloc(400_000);
  kept.push(Buffer.concat([Buffer.alloc(400_000)], 40_000)); // KEEPS
  kept.push(randomBytes(40_000)); // KEEPS
}

function keepRows() {
  const rows = parse(QUERY, '&', '=', { maxKeys: 0 }); // KEEPS
  kept.push(rows);
}

createServer((_, response) => {
  keepBuffers();
  keepRows();
  response.end(String(QUERY.split('&').length));
}).listen(process.env.PORT, '127.0.0.1');
