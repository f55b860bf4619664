const { setTimeout: sleep } = require('node:timers/promises');
const { sequelize } = require('../database.cjs');

const { FAULT } = process.env;
const kept = [];
let count = 0;

async function report(_, response) {
  const isLeaking = FAULT === 'connection-leak' && ++count % 4 === 0;
  const transaction = await sequelize.transaction(); // FAULT:connection-leak FAULT:small-pool
  await sequelize.query('SELECT pg_sleep(0.03)', { transaction });
  if (FAULT === 'small-pool') await sleep(60);
  if (FAULT === 'memory-leak') kept.push(Buffer.alloc(100_000, 1)); // FAULT:memory-leak
  if (!isLeaking) await transaction.commit();
  response.json({ isReady: true });
}

module.exports = { report };
