// Each runtime has a shop with these routes, on the tables of seed.sql. It answers GET /health, and has a pool of 10.
// FAULT plants one fault, at the line that ends in the comment "FAULT:" and its name.
//
//   /orders      The first 30 orders with their customers' names, in one or two queries.
//                n-plus-one: a query for each order's customer.  larger-reply: each order's note too.
//   /events/:id  The events of one order.  dropped-index: the shop drops event_order_id as it starts.
//   /price/:id   One order, and then GET ${RATES_URL}/rates/EUR?ms=2.  slow-call: ms=150.
//   /report      Takes a connection, runs SELECT pg_sleep(0.03), and gives it back.
//                small-pool: the pool has 1, and this holds it for 60 ms more.  connection-leak: every fourth keeps it.
//                memory-leak: it keeps 100 KB.
import { readFileSync } from 'node:fs';

export const STEPS = [
  { name: 'List orders', route: '/orders' },
  { name: 'Events', route: '/events/{{random(1,1000)}}' },
  { name: 'Price', route: '/price/{{random(1,1000)}}' },
  { name: 'Report', route: '/report' },
];

/** The events that a probe wrote to LOADLAB_CALLS_FILE, each beginning with its `end` and `release`. */
export function eventsIn(file) {
  const events = readFileSync(file, 'utf8').split('\n').slice(0, -1).map(JSON.parse);
  const later = (type) => new Map(events.filter((each) => each.type === type).map((e) => [`${e.pid} ${e.id}`, e]));
  const [ends, releases] = [later('end'), later('release')];
  return events
    .filter(({ type }) => type !== 'end' && type !== 'release')
    .map((each) => ({
      ...each,
      end: ends.get(`${each.pid} ${each.id}`),
      release: releases.get(`${each.pid} ${each.id}`),
    }));
}
