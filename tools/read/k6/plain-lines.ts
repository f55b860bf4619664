import { CLOSING_BRACE, COMMA, decimalAt, Literal, POINT, QUOTE, ZERO } from '../bytes/ascii.js';
import { SpanCache } from '../bytes/span-cache.js';
import { isObject, parseJson } from '../json.js';
import { rfc3339Ms } from '../time/rfc3339.js';
import { metricNamed, type Metric, type Points } from './points.js';
import { contextOf, tagsFrom, type Context } from './tags.js';

const METRIC_FIRST = new Literal('{"metric":"');
const AFTER_METRIC = new Literal('","type":"Point","data":{"time":"');
const TYPE_FIRST = new Literal('{"type":"Point","data":{"time":"');
const METRIC_LAST = new Literal('},"metric":"');
const VALUE = new Literal('","value":');
const SECOND_LENGTH = '2025-01-01T00:00:00'.length;
const SHORTEST_LINE = 80;

function plainMetric(name: string): Metric | undefined {
  return /^[^"\\]+$/.test(name) ? metricNamed(name) : undefined;
}

/** Reads what follows the value, such as `"tags":{…},"metadata":{…}`. */
function plainContext(members: string): Context | undefined {
  const data = parseJson(`{${members}}`);
  return isObject(data) && !('time' in data || 'value' in data) ? contextOf(tagsFrom(data.tags)) : undefined;
}

/** The fast path: reads a point straight from the bytes, if it is laid out as some version of k6 writes it. */
export class PlainLines {
  private readonly metrics = new SpanCache(plainMetric);
  private readonly contexts = new SpanCache(plainContext);
  private readonly seconds = new SpanCache((second) => rfc3339Ms(`${second}Z`));
  private readonly offsets = new SpanCache((zone) => rfc3339Ms(`1970-01-01T00:00:00${zone}`));

  constructor(private readonly points: Points) {}

  /** False when the line is left to the JSON parser. */
  take(bytes: Buffer, view: DataView, start: number, end: number): boolean {
    if (end - start < SHORTEST_LINE || bytes[end - 1] !== CLOSING_BRACE) return false;
    let nameStart, nameEnd, timeStart, dataEnd;
    if (METRIC_FIRST.isAt(view, start)) {
      nameEnd = nameStart = start + METRIC_FIRST.length;
      while (nameEnd < end && bytes[nameEnd] !== QUOTE) nameEnd++;
      timeStart = nameEnd + AFTER_METRIC.length;
      dataEnd = end - 2;
      if (!AFTER_METRIC.isAt(view, nameEnd) || bytes[dataEnd] !== CLOSING_BRACE) return false;
    } else if (TYPE_FIRST.isAt(view, start)) {
      timeStart = start + TYPE_FIRST.length;
      nameStart = nameEnd = end - 2;
      while (nameStart > timeStart && bytes[nameStart - 1] !== QUOTE) nameStart--;
      dataEnd = nameStart - METRIC_LAST.length;
      if (!METRIC_LAST.isAt(view, dataEnd) || bytes[nameEnd] !== QUOTE) return false;
    } else return false;
    const metric = this.metrics.get(view, nameStart, nameEnd);
    if (!metric) return false;
    return this.points.passesOver(metric) || this.takeData(metric, bytes, view, timeStart, dataEnd);
  }

  private takeData(metric: Metric, bytes: Buffer, view: DataView, start: number, end: number): boolean {
    let position = start + SECOND_LENGTH;
    if (position >= end) return false;
    const secondMs = this.seconds.getRepeated(view, start, position);
    let nanoseconds = 0;
    if (bytes[position] === POINT) {
      for (let scale = 1e8, digit; (digit = bytes[++position]! - ZERO) >= 0 && digit <= 9 && scale >= 1; scale /= 10) {
        nanoseconds += digit * scale;
      }
    }
    const zoneStart = position;
    while (position < end && bytes[position] !== QUOTE) position++;
    if (position >= end || !VALUE.isAt(view, position)) return false;
    const timeMs = secondMs + this.offsets.getRepeated(view, zoneStart, position) + nanoseconds / 1e6;
    const valueStart = (position += VALUE.length);
    while (position < end && bytes[position] !== COMMA) position++;
    if (position >= end) return false;
    let value = decimalAt(bytes, valueStart, position);
    if (value < 0) value = jsonNumber(bytes.toString('latin1', valueStart, position));
    const context = this.contexts.getRepeated(view, position + 1, end);
    return context !== undefined && this.points.take(metric, timeMs, value, context) === undefined;
  }
}

function jsonNumber(text: string): number {
  const value = parseJson(text);
  return typeof value === 'number' ? value : NaN;
}
