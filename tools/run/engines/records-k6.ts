import { maskJsonText, remembering, TARGET, wholeLinesIn, type RecordFormat } from './records.js';

/** All of a line that can hold the script's own words: a point's tags and metadata, or a metric's thresholds. */
const TEXTS = /"(?:tags|thresholds)":[^\n]*/g;
/** A JSON string, and if that is the key of another, that one too. */
const TEXT_FIELD = /("(?:[^"\\]|\\.)*")(?::("(?:[^"\\]|\\.)*"))?/g;
const COUNTED_FIELD = /^"(metric|status|method|error_code|expected_response)"$/;
const REQUEST_OR_USERS = /^\{"metric":"((?:browser_)?http_req_duration|grpc_req_duration|ws_connecting|vus)"[^\n]*/gm;

/** Not one of set-up, tear-down or the monitor. */
function isLoad(line: string): boolean {
  const isSetUp = /"group":"::(setup|teardown)(::|")/.test(line) && !/"scenario":"(?!setup"|teardown")/.test(line);
  return !isSetUp && !line.includes('"scenario":"monitor"');
}

/** A request's `name` replaces its `url` tag, so k6/destinations.js adds the server unless it is the target. gRPC has no scheme. */
function addressOf(url = ''): string {
  if (/^\w+:\/\//.test(url)) return url;
  return /^[\w.-]+:\d+\//.test(url) ? `grpc://${url.split('/')[0]}` : TARGET;
}

export const k6Records: RecordFormat = {
  // k6 writes 3 KB a request.
  takesPipe: true,
  wholeIn: wholeLinesIn,
  holdLoad: (records) => [...records.matchAll(REQUEST_OR_USERS)].some(([line, name]) => name !== 'vus' && isLoad(line)),

  masker({ name, failure }) {
    const maskField = (field: string, key: string, text?: string): string =>
      text === undefined || COUNTED_FIELD.test(key)
        ? field
        : `${key}:${maskJsonText(text, key === '"error"' ? failure : name)}`;
    const maskTexts = remembering((texts) => texts.replace(TEXT_FIELD, maskField));
    // The nine points of a request have the same tags.
    let [last, masked] = ['', ''];
    return (records) =>
      records.replace(TEXTS, (texts) => (texts === last ? masked : (masked = maskTexts((last = texts)))));
  },

  follower: (traffic) => (records) => {
    for (const [line, name] of records.matchAll(REQUEST_OR_USERS)) {
      if (name === 'vus') traffic.users(Number(/"value":(\d+)/.exec(line)?.[1]));
      else
        traffic.request(
          addressOf((/"loadlab_url":"([^"]*)/.exec(line) ?? /"url":"([^"]*)/.exec(line))?.[1]),
          /"name":"([^"]*)/.exec(line)?.[1] ?? '',
          isLoad(line),
        );
    }
  },
};
