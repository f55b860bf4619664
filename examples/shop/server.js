// A small shop on PostgreSQL, for the tutorial. It needs PORT and DATABASE_URL.
import { createServer } from 'node:http';
import pg from 'pg';

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });

async function listProducts() {
  const { rows } = await pool.query('SELECT id, name, price FROM products ORDER BY id LIMIT 20');
  return rows;
}

async function listOrders() {
  const { rows } = await pool.query(`
    SELECT orders.id, total, customers.name AS customer
    FROM orders JOIN customers ON customers.id = customer_id
    ORDER BY orders.id DESC LIMIT 30`);
  return rows;
}

const routes = new Map([
  ['/products', listProducts],
  ['/orders', listOrders],
]);

createServer(async (request, response) => {
  const handler = routes.get(request.url ?? '');
  if (!handler) return response.writeHead(404).end();
  try {
    const body = JSON.stringify(await handler());
    response.writeHead(200, { 'Content-Type': 'application/json' }).end(body);
  } catch (error) {
    console.error(error);
    response.writeHead(500).end();
  }
}).listen(Number(process.env.PORT), '127.0.0.1');
