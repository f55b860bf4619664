// Each call gives 7. Text that is no JSON fails only when the statement runs.
import { promisify } from 'node:util';

const TEXT = 'SELECT json(?) AS id';
const value = (fails) => (fails ? '{' : '7');

export const sqliteClients = {
  async 'better-sqlite3'() {
    const { default: Database } = await import('better-sqlite3');
    const statement = new Database(':memory:').prepare(TEXT);
    return (fails) => statement.get(value(fails)).id; // CALL:better-sqlite3
  },
  async sqlite3() {
    const { default: sqlite3 } = await import('sqlite3');
    const database = new sqlite3.Database(':memory:');
    return promisify((fails, done) => {
      database.get(TEXT, value(fails), (error, row) => done(error, row?.id)); // CALL:sqlite3
    });
  },
  async 'node-sqlite'() {
    const { DatabaseSync } = await import('node:sqlite');
    const statement = new DatabaseSync(':memory:').prepare(TEXT);
    return (fails) => statement.get(value(fails)).id; // CALL:node-sqlite
  },
};
