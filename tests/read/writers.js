// Writes samples in each format, with no code in common with the readers.
import { stringify } from 'csv-stringify/sync';
import { START_MS } from './support.js';

export const JMETER_COLUMNS = (
  'timeStamp elapsed label responseCode responseMessage threadName dataType success failureMessage bytes sentBytes ' +
  'grpThreads allThreads URL Latency IdleTime Connect'
).split(' ');

/** A row of JMeter's CSV. `at` is its start, in milliseconds into the run. */
export function row({ at = 0, ...fields } = {}) {
  return {
    ...{ timeStamp: START_MS + at, elapsed: 100, label: 'Home', responseCode: '200', responseMessage: 'OK' },
    ...{ threadName: 'Users 1-1', dataType: 'text', success: 'true', failureMessage: '', bytes: 500, sentBytes: 100 },
    ...{ grpThreads: 1, allThreads: 1, URL: 'null', Latency: 0, IdleTime: 0, Connect: 0 },
    ...fields,
  };
}

export function rows(count, fieldsOf = () => ({})) {
  return Array.from({ length: count }, (_, index) => row({ at: index * 100, ...fieldsOf(index) }));
}

export function jmeterCsv(records, options = {}) {
  return stringify(records, { header: true, columns: JMETER_COLUMNS, quoted_match: /[\r\n]/, ...options });
}

export function xmlSample(fields, inside = '', tag = 'httpSample') {
  const names = { t: 'elapsed', ts: 'timeStamp', s: 'success', lb: 'label', rc: 'responseCode', rm: 'responseMessage' };
  Object.assign(names, {
    tn: 'threadName',
    dt: 'dataType',
    by: 'bytes',
    sby: 'sentBytes',
    na: 'allThreads',
    ct: 'Connect',
  });
  const escaped = (value) =>
    String(value).replace(/[&<>"\s]/g, (mark) => (mark === ' ' ? mark : `&#${mark.charCodeAt(0)};`));
  const attributes = Object.entries(names).map(([name, column]) => `${name}="${escaped(fields[column])}"`);
  return `<${tag} ${attributes.join(' ')}${inside ? `>\n${inside}</${tag}>` : '/>'}\n`;
}

export function jmeterXml(elements) {
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testResults version="1.2">\n${elements.join('')}</testResults>\n`;
}

export function point(metric, at, value, tags = {}) {
  return { metric, timeMs: START_MS + at, value, tags };
}

/** The points of one k6 request, which ends `at` milliseconds into the run. */
export function requestPoints({
  at = 0,
  duration = 100,
  blocked = 0,
  failed = 0,
  tags = { name: 'Home', status: '200' },
} = {}) {
  const values = { http_reqs: 1, http_req_duration: duration, http_req_blocked: blocked, http_req_waiting: duration };
  if (failed !== null) values.http_req_failed = failed;
  return Object.entries(values).map(([metric, value]) => point(metric, at, value, tags));
}

export function rfc3339(timeMs, offsetHours = 0) {
  const zone = `${offsetHours < 0 ? '-' : '+'}${String(Math.abs(offsetHours)).padStart(2, '0')}:00`;
  return new Date(timeMs + offsetHours * 3_600_000).toISOString().replace(/\.?0*Z/, offsetHours ? zone : 'Z');
}

export const k6Layouts = {
  current: (metric, data) => JSON.stringify({ metric, type: 'Point', data }),
  of2019: (metric, data) => JSON.stringify({ type: 'Point', data, metric }),
  withMetadata: (metric, data) => JSON.stringify({ metric, type: 'Point', data: { ...data, metadata: { vu: '1' } } }),
  sortedKeys: (metric, { time, value, tags }) => JSON.stringify({ data: { tags, time, value }, metric, type: 'Point' }),
  spaced: (metric, data) => JSON.stringify({ metric, type: 'Point', data }, null, 1).replace(/\n */g, ' '),
};

export function k6Json(points, { layout = k6Layouts.current, offsetHours = 0 } = {}) {
  return points
    .map(
      ({ metric, timeMs, value, tags }) => `${layout(metric, { time: rfc3339(timeMs, offsetHours), value, tags })}\n`,
    )
    .join('');
}

export function k6Csv(
  points,
  { timeOf = String, tagColumns = ['check', 'error', 'group', 'name', 'scenario', 'status'], ...options } = {},
) {
  const records = points.map(({ metric, timeMs, value, tags }) => {
    const extra = Object.entries(tags).filter(([name]) => !tagColumns.includes(name));
    return [
      metric,
      timeOf(timeMs),
      value.toFixed(6),
      ...tagColumns.map((name) => tags[name]),
      extra.map((tag) => tag.join('=')).join('&'),
    ];
  });
  const header = ['metric_name', 'timestamp', 'metric_value', ...tagColumns, 'extra_tags'];
  return stringify([header, ...records], { quoted_match: /[\r\n]/, ...options });
}
