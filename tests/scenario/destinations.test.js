import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Destinations } from '../../dist/run/destinations.js';

const [A, B] = ['https://example.com', 'https://other.example.com'];
const times = (count, ...requests) => Array(count).fill(requests).flat();
const five = (server) => ['a', 'b', 'c', 'd', 'e'].map((path) => [server, `/${path}`]);

/** Whether these requests of so many users stop the load, and whether they spoil the run. */
function outcomeOf(users, requests) {
  const destinations = new Destinations(A);
  for (const [server, path] of requests) {
    destinations.request(server && server + path, path, true);
    destinations.users(users);
  }
  return [destinations.problem() !== null, destinations.problem(true) !== null];
}

for (const [name, [users, requests, expected]] of Object.entries({
  'all goes elsewhere': [1, times(9, [B, '/items']), [true, true]],
  'only the logins reach the target': [50, [...times(50, [A, '/login']), ...times(600, ...five(B))], [false, true]],
  'a short run after one login': [1, [[A, '/login'], ...times(16, [B, '/items'])], [false, true]],
  'events without an address hide nothing': [1, times(5, [B, '/items'], [undefined, 'step']), [false, true]],
  'a login of five steps elsewhere': [3, [...times(3, ...five(B)), ...times(3, [A, '/'])], [false, false]],
  'a login elsewhere in each iteration': [2, times(100, [B, '/token'], [A, '/']), [false, false]],
  'a page and its images': [1, times(9, [A, '/'], ...times(20, [B, '/img/1.png'])), [false, false]],
  'a login before a load without addresses': [
    2,
    [...times(2, [B, '/login']), ...times(99, [undefined, 'Rpc'])],
    [false, false],
  ],
})) {
  test(`where the load went: ${name}`, () => assert.deepEqual(outcomeOf(users, requests), expected));
}
