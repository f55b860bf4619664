// k6 does not record how large a reply is. A point of this metric does, for a sample of the successful ones.
import encoding from 'k6/encoding';
import { Trend } from 'k6/metrics';

const replyBytes = new Trend('loadlab_reply_bytes');
/** @type {Map<string, number>} */
const counts = new Map();

/**
 * Takes each VU's first reply to a step, and then every 13th.
 * @param {import('./reply.js').Response} response
 * @param {string} method
 * @param {{ name: string }} tags
 */
export function noteSize(response, method, tags) {
  const count = counts.get(tags.name) ?? 0;
  counts.set(tags.name, count + 1);
  if (count % 13 > 0) return;
  // A text's length is not in bytes, and its base64 has four characters for three.
  replyBytes.add(Math.floor(0.75 * encoding.b64encode(response.body ?? '', 'rawstd').length), { ...tags, method });
}
