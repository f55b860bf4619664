// simulation.log as Gatling writes it since 3.13. Its makers publish no description, and may change it.
import type { Collector } from '../collect/collector.js';
import { UnusableFile } from '../errors.js';
import type { ResultFormat, Scanner } from '../format.js';
import { Events } from './events.js';
import { Fields, Malformed, Unfinished } from './fields.js';

const [RUN, REQUEST, USER, GROUP, ERROR] = [0, 1, 2, 3, 4];

/** The first record starts with Gatling's version. */
const isGatlingBinary = (head: Buffer): boolean => /^\0{4}[^\0]\d+\.\d+\.\d/.test(head.toString('latin1', 0, 20));

/** A record is acted on only once it has been read whole, since an unfinished one is read again. */
class Records implements Scanner {
  private readonly texts = new Map<number, string>();
  private readonly events: Events;
  private version = '';
  private scenarios: string[] = [];
  /** Every other time counts from this one. */
  private runStartMs = 0;
  /** What a message that came unasked has for an end: Java's least long, counted from the start and cut to an int. */
  private noEnd = 0;

  constructor(private readonly collector: Collector) {
    this.events = new Events(collector);
    collector.unit = 'record';
  }

  scan(bytes: Buffer, end: number, isLast: boolean): number {
    const fields = new Fields(bytes, end, this.texts);
    for (; fields.position < end; this.collector.line++) {
      const start = fields.position;
      try {
        const problem = this.take(fields);
        if (problem) this.collector.reject(problem);
      } catch (error) {
        if (error instanceof Malformed) throw this.unreadable();
        if (!(error instanceof Unfinished)) throw error;
        if (isLast) this.collector.reject('it is unfinished', true);
        return start;
      }
    }
    return end;
  }

  private take(fields: Fields): string | undefined {
    const type = fields.byte();
    if (type === RUN) return this.takeRun(fields);
    if (type === USER) {
      const scenario = this.scenarios[fields.count()];
      return this.events.user(fields.flag(), this.runStartMs + fields.int(), { scenario });
    }
    if (type === ERROR) {
      fields.sharedText();
      fields.int();
      return this.events.error();
    }
    if (type !== REQUEST && type !== GROUP) throw new Malformed();
    const path = fields.list(() => fields.sharedText());
    if (type === REQUEST) path.push(fields.sharedText());
    const [startMs, end] = [this.runStartMs + fields.int(), fields.int()];
    if (type === GROUP) return this.events.group(path, startMs, fields.int(), fields.flag());
    const [isOk, message] = [fields.flag(), fields.sharedText()];
    return end === this.noEnd ? undefined : this.events.request(path, startMs, this.runStartMs + end, isOk, message);
  }

  private takeRun(fields: Fields): undefined {
    const version = fields.text();
    if (!/^\d+\.[\w.+-]+$/.test(version)) throw new Malformed();
    this.version = version;
    fields.text(); // The simulation's class.
    this.runStartMs = fields.long();
    this.noEnd = -this.runStartMs | 0;
    fields.text(); // The run's description.
    this.scenarios = fields.list(() => fields.text());
    fields.list(() => fields.skip(fields.count())); // Assertions.
    return this.events.run();
  }

  /** Records have no marks between them, so nothing after a bad one can be trusted. */
  private unreadable(): UnusableFile {
    return new UnusableFile(
      `is a log of Gatling ${this.version} that cannot be read from record ${this.collector.line} on. It was damaged, as by ` +
        'a copy in text mode, or that version has another layout than 3.13 to 3.15. Bring it as Gatling wrote it.',
    );
  }
}

export const gatlingBinary: ResultFormat = (head) => {
  if (!isGatlingBinary(head)) return undefined;
  const createScanner = (collector: Collector) => new Records(collector);
  return { engine: 'gatling', preamble: { bytes: 0, lines: 0 }, timeResolutionMs: 1, createScanner };
};
