// GET /NAME makes the one call of that client, on the line that ends in "CALL:NAME". With ?fail, the call fails.
import { createServer } from 'node:http';
import { httpClients } from './http.mjs';
import { mysqlClients } from './mysql.mjs';
import { postgresClients } from './postgres.mjs';
import { redisClients } from './redis.mjs';
import { sqliteClients } from './sqlite.mjs';

const clients = { ...httpClients, ...mysqlClients, ...postgresClients, ...redisClients, ...sqliteClients };

async function start() {
  const calls = {};
  for (const name of process.env.CLIENTS.split(',')) calls[name] = await clients[name]();
  createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://service');
    try {
      response.end(String(await calls[pathname.slice(1)]?.(searchParams.has('fail'))));
    } catch (error) {
      response.writeHead(500).end(`${error.constructor.name}: ${error.message}`);
    }
  }).listen(process.env.PORT, '127.0.0.1');
}
start();
