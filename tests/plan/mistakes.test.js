// Mistakes that are found once k6 has read the script.
import { parseStages } from '../../dist/scenario/stages.js';
import { load, testRefusals } from '../scenario/support.js';

testRefusals({
  'a host that only resembles the one in the script': [
    'k6: own.js\nurl: http://27.0.0.1:9',
    /would not go to this server/,
  ],
  'a port that only resembles it': ['k6: own.js\nurl: http://127.0.0.1', /would not go to this server/],
  'a path that the script lacks': ['k6: own.js\nurl: http://127.0.0.1:9/v2', /would not go to this server/],
  "variants' URLs that the script does not read": [
    "k6: own.js\nvariants: [{ name: a, url: 'http://127.0.0.1:9' }]",
    /own `url` cannot take effect/,
  ],
  'a fixed PORT': [`${load}command: x\nenv: { PORT: 80 }`, /:4: loadlab chooses PORT/],
  'a parameter that would be replaced': [
    `${load}parameters: { BASE_URL: 'https://example.com' }`,
    /:3: loadlab sets BASE_URL itself/,
  ],
  'a script with a syntax error': ['k6: bad.js', /k6 cannot load .*bad\.js/],
  'minimum threads on a running server': [
    `${load}url: https://example.com\nvariants:\n  - name: a\n    minThreads: 4`,
    /:6: `minThreads` cannot take effect/,
  ],
  'a route that the script does not read': [
    'k6: own.js\nroute: /a',
    /:2: `route` cannot take effect: own\.js does not read APIPATH/,
  ],
  'a URL that the script does not use': [
    'k6: own.js\nurl: https://example.com',
    /:2: The load would not go to this server/,
  ],
  '--rate for a script of two scenarios': ['k6: two.js', /^--rate cannot take effect: two\.js .*: a, b\./, { rate: 5 }],
  '--stages for one': ['k6: two.js', /two\.js has several scenarios/, { stages: parseStages('1s:5') }],
  '--duration alone for one': ['k6: two.js', /^--duration alone .*Add --users or --rate/, { duration: '5s' }],
  'pauses that the script does not read': [
    'k6: own.js\nusers: 2\nduration: 5s\nthink: [1s, 2s]',
    /:4: `think` cannot take effect/,
  ],
  'a database for a running server': [`${load}url: https://example.com\npostgres: {}`, /:4: `postgres` cannot take/],
  'services for the bundled API': [`${load}services: { a: { command: x } }`, /:3: `services` cannot take effect/],
  'a seed that is not there': [`${load}command: x\npostgres: { seed: no.sql }`, /:4: There is no seed .*no\.sql/],
  'two addresses of one name': [
    `${load}command: x\npostgres: {}\nservices: { database: { command: x } }`,
    /:5: DATABASE_URL would hold two addresses/,
  ],
  'the address of a service that is not there': [
    `${load}command: x\nservices: { rates: { command: x } }\nenv: { A: '\${RATES_URL}', B: '\${TAXES_URL}' }`,
    /:5: `env` needs the environment variable TAXES_URL/,
  ],
});
