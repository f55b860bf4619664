import type { Collector } from '../collect/collector.js';
import { BLANK } from '../collect/labels.js';
import { addRequest, type RequestRecord } from '../collect/request.js';
import { wholeNumber } from '../csv/numbers.js';
import { quoted } from '../errors.js';
import {
  booleanOf,
  elapsedOf,
  failureOf,
  presummed,
  SET_UP_GROUP,
  statusOf,
  threadGroupTag,
  TRANSACTION_MESSAGE,
  wasAnswered,
} from './samples.js';

interface OpenSample {
  tag: string;
  attributes: Record<string, string | undefined>;
  kind: NonNullable<RequestRecord['kind']>;
  line: number;
  assertion: string | undefined;
}

function countOf(attribute: string | undefined): number | undefined {
  return attribute === undefined ? undefined : wholeNumber(attribute) || 0;
}

/** Turns nested sample elements into samples. A transaction's children are requests; a request's are sub-results. */
export class XmlSamples {
  private readonly stack: OpenSample[] = [];

  constructor(private readonly collector: Collector) {}

  get firstOpenLine(): number | undefined {
    return this.stack[0]?.line;
  }

  open(tag: string, attributes: OpenSample['attributes']): void {
    const parent = this.stack.at(-1);
    // Where messages are not saved, a transaction is a sample with children and with no data of its own.
    if (parent?.kind === 'request' && parent.tag === 'sample' && !parent.attributes.rm && !parent.attributes.dt) {
      parent.kind = 'transaction';
    }
    if (parent?.kind === BLANK) parent.kind = 'cut-off';
    const isBlank = tag === 'sample' && attributes.rm === '' && !attributes.dt;
    const ownKind = attributes.rm?.startsWith(TRANSACTION_MESSAGE) ? 'transaction' : isBlank ? BLANK : 'request';
    const kind = parent?.kind === 'request' || parent?.kind === 'sub-result' ? 'sub-result' : ownKind;
    this.stack.push({ tag, attributes, kind, line: this.collector.line, assertion: undefined });
  }

  noteAssertion(message: string | undefined): void {
    const sample = this.stack.at(-1);
    if (sample) sample.assertion ??= message;
  }

  close(): void {
    const sample = this.stack.pop()!;
    const problem = this.add(sample);
    if (problem !== undefined) this.collector.rejectAt(sample.line, problem);
  }

  abandonOpen(): void {
    for (const { line } of this.stack.splice(0))
      this.collector.rejectAt(line, 'it breaks off where another file begins');
  }

  /** Returns why the sample is bad, if it is. */
  private add({ attributes, kind, line, assertion = '' }: OpenSample): string | undefined {
    const { ts = '', t = '', s, rc = '', rm = '', lb = '', tn = '', hn = '' } = attributes;
    const [startMs, elapsedMs] = [wholeNumber(ts), elapsedOf(t, kind !== 'request' && kind !== 'sub-result')];
    if (Number.isNaN(startMs)) return `its timestamp ts is ${quoted(ts)}`;
    if (Number.isNaN(elapsedMs)) return `its elapsed time t is ${quoted(t)}`;
    const status = statusOf(rc);
    const isSuccess = s === undefined ? (status.isSuccess ?? true) : booleanOf(s);
    if (isSuccess === undefined) return `its success s is ${quoted(s ?? '')}`;
    const sampleCount = countOf(attributes.sc) ?? 1;
    if (kind === 'request' && sampleCount > 1) throw presummed(line, sampleCount);
    if (s === undefined && rc === '') this.collector.observe('unjudged');
    // JMeter names a thread "Group 1-7": the name and number of its group, then its own number.
    const [, group = tn, thread = 0] = /^(.*)-(\d{1,9})$/s.exec(tn) ?? [];
    const isSetUp = SET_UP_GROUP.test(group);
    if (isSetUp) this.collector.observe('set-up-groups');
    return addRequest(this.collector, {
      startMs,
      latencyMs: elapsedMs,
      connectMs: countOf(attributes.ct),
      label: lb,
      tagOf: (tag) => threadGroupTag(tag, group),
      kind: isSetUp && kind !== 'sub-result' ? 'setup' : kind,
      failure: isSuccess && status.hasResponse ? null : failureOf(status, rm, assertion),
      answered: wasAnswered(status),
      receivedBytes: countOf(attributes.by),
      sentBytes: countOf(attributes.sby),
      users: { count: countOf(attributes.na) ?? 0, host: hn, group, thread: Number(thread) },
    });
  }
}
