// Each pool has 2 connections, and each call gives 7.
import { promisify } from 'node:util';

const url = process.env.POSTGRES_URL;
const text = (fails, parameter = '$1') => `SELECT ${parameter}::int AS id FROM ${fails ? 'missing' : 'pg_sleep(0.02)'}`;
const tableName = (fails) => (fails ? 'missing' : 'customer');

async function openPool() {
  const { default: pg } = await import('pg');
  return new pg.Pool({ connectionString: url, max: 2 });
}

async function openPostgresJs() {
  const { default: postgres } = await import('postgres');
  return postgres(url, { max: 2 });
}

async function openKnex() {
  const { default: knex } = await import('knex');
  return knex({ client: 'pg', connection: url, pool: { min: 0, max: 2 } });
}

async function defineSequelizeModels() {
  const { Sequelize } = await import('sequelize');
  const sequelize = new Sequelize(url, { logging: false, pool: { max: 2 } });
  const define = (tableName) => sequelize.define(tableName, {}, { tableName, timestamps: false });
  return { customer: define('customer'), missing: define('missing') };
}

export const postgresClients = {
  async pg() {
    const pool = await openPool();
    return async (fails) => (await pool.query(text(fails), [7])).rows[0].id; // CALL:pg
  },
  async 'pg-callback'() {
    const pool = await openPool();
    return promisify((fails, done) => {
      pool.query({ text: text(fails), values: [7] }, (error, result) => done(error, result?.rows[0].id)); // CALL:pg-callback
    });
  },
  async 'pg-cursor'() {
    const [pool, { default: Cursor }] = [await openPool(), await import('pg-cursor')];
    return async (fails) => {
      const client = await pool.connect(); // POOL:pg-cursor
      try {
        const [row] = await client.query(new Cursor(text(fails), [7])).read(10); // CALL:pg-cursor
        return row.id;
      } finally {
        client.release();
      }
    };
  },
  async postgres() {
    const sql = await openPostgresJs();
    return async (fails) => (await sql`SELECT id FROM ${sql(tableName(fails))} WHERE id = ${7}`)[0].id; // CALL:postgres
  },
  async 'postgres-transaction'() {
    const sql = await openPostgresJs();
    const read = async (inside, fails) => (await inside.unsafe(text(fails), [7]))[0].id; // CALL:postgres-transaction
    return (fails) => sql.begin((inside) => read(inside, fails)); // POOL:postgres-transaction
  },
  async sequelize() {
    const models = await defineSequelizeModels();
    // Not async, so it has returned by the time of the query.
    const find = (fails) => models[tableName(fails)].findByPk(7); // CALL:sequelize
    return async (fails) => (await find(fails)).id;
  },
  async knex() {
    const knex = await openKnex();
    return async (fails) => (await knex(tableName(fails)).where({ id: 7 }).first('id')).id; // CALL:knex
  },
  async 'knex-returned'() {
    const knex = await openKnex();
    async function find(fails) {
      const table = tableName(fails);
      return knex(table).where({ id: 7 }).first('id'); // CALL:knex-returned
    }
    return async (fails) => (await find(fails)).id;
  },
  async typeorm() {
    const { DataSource, EntitySchema } = await import('typeorm');
    const columns = { id: { type: Number, primary: true } };
    const entities = ['customer', 'missing'].map((name) => new EntitySchema({ name, columns }));
    const source = await new DataSource({ type: 'postgres', url, poolSize: 2, entities }).initialize();
    return async (fails) => (await source.getRepository(tableName(fails)).findOneBy({ id: 7 })).id; // CALL:typeorm
  },
  async drizzle() {
    const [{ drizzle }, { eq }] = [await import('drizzle-orm/node-postgres'), await import('drizzle-orm')];
    const { integer, pgTable } = await import('drizzle-orm/pg-core');
    const database = drizzle(await openPool());
    return async (fails) => {
      const table = pgTable(tableName(fails), { id: integer('id') });
      const [row] = await database.select().from(table).where(eq(table.id, 7)); // CALL:drizzle
      return row.id;
    };
  },
};
