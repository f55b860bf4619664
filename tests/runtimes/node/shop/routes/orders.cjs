const { Customer, Event, Order } = require('../database.cjs');

const { FAULT, RATES_URL } = process.env;

async function listOrders(_, response) {
  const include = FAULT === 'n-plus-one' ? [] : [Customer];
  const orders = await Order.findAll({ include, order: ['id'], limit: 30 });
  const list = [];
  for (const order of orders) {
    const customer = order.customer ?? (await order.getCustomer()); // FAULT:n-plus-one
    const note = FAULT === 'larger-reply' ? order.note : undefined; // FAULT:larger-reply
    list.push({ id: order.id, total: order.total, customer: customer.name, note });
  }
  response.json(list);
}

async function listEvents(request, response) {
  const events = await Event.findAll({ where: { orderId: request.params.id } }); // FAULT:dropped-index
  response.json(events);
}

async function priceOrder(request, response) {
  const order = await Order.findByPk(request.params.id);
  const reply = await fetch(`${RATES_URL}/rates/EUR?ms=${FAULT === 'slow-call' ? 150 : 2}`); // FAULT:slow-call
  const { rate } = await reply.json();
  response.json({ price: order.total * rate });
}

module.exports = { listEvents, listOrders, priceOrder };
