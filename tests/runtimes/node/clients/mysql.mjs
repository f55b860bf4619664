// Each pool has 2 connections, and each call gives 7.
import { once } from 'node:events';
import { promisify } from 'node:util';

const text = (fails) => `SELECT ? AS id, SLEEP(0.02)${fails ? ' FROM missing' : ''}`;

function options() {
  const { hostname: host, port, pathname } = new URL(process.env.MYSQL_URL);
  return { host, port, user: 'shop', database: pathname.slice(1), connectionLimit: 2 };
}

const openPool = async (loading) => (await loading).default.createPool(options());

export const mysqlClients = {
  async mysql2() {
    const pool = await openPool(import('mysql2/promise'));
    return async (fails) => (await pool.query(text(fails), [7]))[0][0].id; // CALL:mysql2
  },
  async 'mysql2-prepared'() {
    const pool = await openPool(import('mysql2/promise'));
    return async (fails) => (await pool.execute(text(fails), [7]))[0][0].id; // CALL:mysql2-prepared
  },
  async 'mysql2-events'() {
    const pool = await openPool(import('mysql2'));
    return async (fails) => (await once(pool.query(text(fails), [7]), 'result'))[0].id; // CALL:mysql2-events
  },
  async mysql() {
    const pool = await openPool(import('mysql'));
    return promisify((fails, done) => {
      pool.query(text(fails), [7], (error, rows) => done(error, rows?.[0].id)); // CALL:mysql
    });
  },
};
