// The shop of ../../calls/shop.js, with Express and Sequelize.
const express = require('express');
const { sequelize } = require('./database.cjs');
const { listEvents, listOrders, priceOrder } = require('./routes/orders.cjs');
const { report } = require('./routes/report.cjs');

const app = express();
app.get('/health', (_, response) => response.send('OK'));
app.get('/orders', listOrders);
app.get('/events/:id', listEvents);
app.get('/price/:id', priceOrder);
app.get('/report', report);

async function start() {
  await sequelize.query(
    process.env.FAULT === 'dropped-index'
      ? 'DROP INDEX IF EXISTS event_order_id'
      : 'CREATE INDEX IF NOT EXISTS event_order_id ON event (order_id)',
  );
  app.listen(process.env.PORT, '127.0.0.1');
}
start();
