// The peer. Usage: node duckdb.js SOURCE FILE. Prints exact percentiles overall, by label and by second, as JSON.
import { DuckDBInstance } from '@duckdb/node-api';

const K6_POINTS = `read_ndjson($file, columns = {
  metric: 'VARCHAR', type: 'VARCHAR',
  data: 'STRUCT(time VARCHAR, value DOUBLE, tags STRUCT(name VARCHAR, expected_response VARCHAR))'})`;

const sources = {
  jmeter: 'SELECT timeStamp // 1000 AS second, elapsed AS ms, label, success FROM read_csv($file)',
  // The timed one for k6. It does less than loadlab, which also adds each request's http_req_blocked.
  'k6-duration': `
    SELECT data.time[:19] AS second, data.value AS ms, data.tags.name AS label, data.tags.expected_response = 'true' AS success
    FROM ${K6_POINTS} WHERE metric = 'http_req_duration' AND type = 'Point'`,
  'k6-latency': `
    SELECT data.time[:19] AS second, sum(data.value) AS ms, data.tags.name AS label, data.tags.expected_response = 'true' AS success
    FROM ${K6_POINTS} WHERE metric IN ('http_req_duration', 'http_req_blocked') AND type = 'Point'
    GROUP BY data.time, data.tags`,
};

const FIGURES = `count(*)::INTEGER AS requests, count_if(NOT success)::INTEGER AS failed, avg(ms) AS mean,
  quantile_cont(ms, [0.5, 0.9, 0.95, 0.99]) AS percentiles`;

const [source, file] = process.argv.slice(2);
const connection = await (await DuckDBInstance.create()).connect();
await connection.run(`CREATE TABLE samples AS ${sources[source]}`, { file });
const rows = async (query) => (await connection.runAndReadAll(query)).getRowObjectsJson();
const [overall] = await rows(`SELECT ${FIGURES} FROM samples`);
const labels = await rows(`SELECT label, ${FIGURES} FROM samples GROUP BY label`);
const seconds = await rows(`SELECT second, ${FIGURES} FROM samples GROUP BY second`);
console.log(JSON.stringify({ overall, labels, seconds: seconds.length }));
