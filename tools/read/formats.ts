import type { Reader, ResultFormat } from './format.js';
import { jmeterCsv } from './jmeter/csv.js';
import { k6Json } from './k6/json.js';
import { refuseLookAlike } from './look-alikes.js';
import type { TimeOptions } from './time/dates.js';

const formats: ResultFormat[] = [k6Json, jmeterCsv];

export function readerFor(head: Buffer, options: TimeOptions): Reader {
  for (const format of formats) {
    const reader = format(head, options);
    if (reader) return reader;
  }
  return refuseLookAlike(head);
}
