import { ascii, digitsAt, manyDigitsAt } from '../bytes/ascii.js';
import { Literal } from '../bytes/literal.js';
import { SpanCache } from '../bytes/span-cache.js';
import type { Collector } from '../collect/collector.js';
import { failureKindOf } from '../collect/failure-kind.js';
import { addReply, BLANK, hashOf, keptName, UNNAMED, type LabelEntry } from '../collect/labels.js';
import { groupIn, type UserGroup } from '../collect/users.js';
import { HeadedRows } from '../csv/headed-rows.js';
import { wholeNumber } from '../csv/numbers.js';
import { ABSENT, unescaped, type Row } from '../csv/row.js';
import { quoted } from '../errors.js';
import { limits } from '../limits.js';
import { LATEST_MS, type Timestamps } from '../time/timestamps.js';
import { columnsOf, isHeader, type Columns } from './columns.js';
import { labelLineage, OWN_URL, threadLineage } from './lineage.js';
import {
  booleanOf,
  elapsedOf,
  failureOf,
  presummed,
  SET_UP_GROUP,
  statusOf,
  threadGroupTag,
  TRANSACTION_MESSAGE,
  URL_LIKE,
  wasAnswered,
  type Status,
} from './samples.js';
import { rejoinMessage } from './stray-delimiters.js';

const { HYPHEN, ZERO } = ascii;
const TRANSACTION = Literal.of(TRANSACTION_MESSAGE);
const FIRST_WORD = Literal.of('Number');
/** The data types by which loadlab's flows mark a login, and a step's further try or redirect. */
const [SET_UP, REPEAT] = [Literal.of('setup'), Literal.of('repeat')];

/** What the text of a label says, and its entries once they are needed. */
class LabelText {
  readonly name: string;
  readonly lineage: number;
  readonly isUrl: boolean;
  request: LabelEntry | undefined;
  readonly others: Record<string, LabelEntry | undefined> = {};

  constructor(text: string) {
    this.name = keptName(text) || UNNAMED;
    this.lineage = labelLineage(text);
    this.isUrl = URL_LIKE.test(text);
  }
}

function groupText(field: string): { name: string; hash: number; isSetUp: boolean; users: UserGroup | undefined } {
  const name = keptName(unescaped(field));
  return { name, hash: hashOf(field) | 0, isSetUp: SET_UP_GROUP.test(name), users: undefined };
}

/** 0 for a column that is absent, and for a field that is no whole number. */
function countIn(row: Row, column: number): number {
  const value = column < 0 ? 0 : row.digits(column);
  return value >= 0 ? value : untidyCountIn(row, column);
}

function untidyCountIn(row: Row, column: number): number {
  return wholeNumber(row.text(column)) || 0;
}

/** What a row says, apart from its numbers. */
export interface RowTexts {
  label: LabelEntry;
  cause: number;
  /** The label's share of a lineage, and the thread group's. */
  lineage: number;
  groupHash: number;
  users: UserGroup;
  /** -1 for a thread without a number. */
  thread: number;
}

/** Turns the rows of a JMeter CSV file into samples. */
export class JmeterRows extends HeadedRows<Columns> {
  /** Those of the last row that became a sample. */
  latest: RowTexts | undefined;
  private readonly labels = new SpanCache((field) => new LabelText(unescaped(field)));
  private readonly groups = new SpanCache(groupText);
  private readonly statuses = new SpanCache(statusOf);
  private readonly booleans = new SpanCache(booleanOf);
  private readonly texts = new SpanCache(unescaped);
  /** That of the row being read. */
  private group = groupText('');
  private readonly by = this.collector.chooser?.by;
  private readonly causes = new Map<string, number>();

  constructor(
    columns: Columns,
    readonly timestamps: Timestamps,
    collector: Collector,
  ) {
    super(columns, collector);
    this.observe(columns);
  }

  protected takeHeader(cells: string[]): Columns | string | undefined {
    if (!isHeader(cells)) return undefined;
    const columns = columnsOf(cells);
    if (columns.timeStamp === ABSENT || columns.elapsed === ABSENT)
      return 'it is a header without timeStamp and elapsed';
    this.observe(columns);
    return columns;
  }

  protected override mend(row: Row): boolean {
    return rejoinMessage(row, this.columns);
  }

  private observe(columns: Columns): void {
    const { collector } = this;
    if (columns.Connect !== ABSENT) collector.observe('connect-times');
    if (columns.bytes !== ABSENT) collector.observe('received-bytes');
    if (columns.sentBytes !== ABSENT) collector.observe('sent-bytes');
    if (columns.threadName !== ABSENT) collector.observe('thread-names');
    if (columns.allThreads === ABSENT) collector.observe('group-counts-only');
    if (columns.success === ABSENT && columns.responseCode === ABSENT) collector.observe('unjudged');
  }

  protected takeRecord(row: Row): string | undefined {
    const { collector, columns, timestamps } = this;
    let startMs =
      manyDigitsAt(row.view, row.starts[columns.timeStamp]!, row.ends[columns.timeStamp]!) * timestamps.unitMs;
    if (!(startMs >= 0)) startMs = timestamps.read(row.text(columns.timeStamp).trim());
    if (!(startMs >= 0 && startMs < LATEST_MS)) return `its timeStamp is ${quoted(row.text(columns.timeStamp))}`;
    let elapsedMs = row.digits(columns.elapsed);
    if (elapsedMs < 0) elapsedMs = elapsedOf(row.text(columns.elapsed), this.isTransaction(row) || this.isBlank(row));
    if (!(elapsedMs <= limits.latencyMs)) return `its elapsed time is ${quoted(row.text(columns.elapsed))}`;
    const status = row.lookUpRepeated(this.statuses, columns.responseCode);
    const isTransaction = this.isTransaction(row);
    const isSuccess =
      columns.success === ABSENT
        ? (status.isSuccess ?? columns.responseCode === ABSENT)
        : row.lookUpRepeated(this.booleans, columns.success);
    if (isSuccess === undefined) return `its success is ${quoted(row.text(columns.success))}`;
    const sampleCount = countIn(row, columns.SampleCount);
    if (sampleCount > 1 && !isTransaction) throw presummed(collector.line, sampleCount);

    const thread = this.findThread(row);
    const text = row.lookUp(this.labels, columns.label);
    const kind = this.kindOf(row, isTransaction);
    const label =
      kind === 'request' && this.by === undefined
        ? (text.request ??= this.labelOf(text, kind))
        : this.otherLabel(text, kind);
    const cause = isSuccess && status.hasResponse ? 0 : this.causeOf(row, status);
    const lineage = text.lineage | (text.isUrl && this.isOwnUrl(row) ? OWN_URL : 0);
    const texts = (this.latest = {
      label,
      cause,
      lineage,
      groupHash: this.group.hash,
      users: this.group.users!,
      thread,
    });
    // JMeter counts its threads when a sample ends.
    const users = countIn(row, columns.allThreads === ABSENT ? columns.grpThreads : columns.allThreads);
    texts.users.note(startMs + elapsedMs, users, thread);
    const connectMs = countIn(row, columns.Connect);
    this.add(
      texts,
      thread,
      startMs,
      elapsedMs,
      connectMs,
      countIn(row, columns.bytes),
      countIn(row, columns.sentBytes),
    );
    return undefined;
  }

  add(
    texts: RowTexts,
    thread: number,
    startMs: number,
    elapsedMs: number,
    connectMs: number,
    received: number,
    sent: number,
  ): void {
    const { label } = texts;
    label.receivedBytes += received;
    label.sentBytes += sent;
    // JMeter counts the headers too, so 0 means that it did not count.
    if (received > 0 && texts.cause === 0) addReply(label, received);
    const lineage = texts.lineage | threadLineage(texts.groupHash, thread);
    this.collector.add(startMs, elapsedMs, Math.min(connectMs, elapsedMs), label, texts.cause, lineage);
  }

  private kindOf(row: Row, isTransaction: boolean): string {
    if (this.group.isSetUp) return 'setup';
    if (isTransaction) return 'transaction';
    const column = this.columns.dataType;
    const length = column < 0 ? 0 : row.ends[column]! - row.starts[column]!;
    if (length === 0) return this.isBlank(row) ? BLANK : 'request';
    if (length === REPEAT.length && REPEAT.isAt(row.view, row.starts[column]!)) return 'repeat';
    return length === SET_UP.length && SET_UP.isAt(row.view, row.starts[column]!) ? 'setup' : 'request';
  }

  private isBlank(row: Row): boolean {
    const { responseMessage, dataType, URL } = this.columns;
    if (responseMessage < 0 || row.ends[responseMessage]! > row.starts[responseMessage]!) return false;
    if (URL >= 0 && row.ends[URL]! - row.starts[URL]! > 'null'.length) return false;
    return row.lookUpRepeated(this.texts, dataType) === '';
  }

  private isTransaction(row: Row): boolean {
    const column = this.columns.responseMessage;
    if (column < 0) return this.looksLikeTransaction(row);
    const start = row.starts[column]!;
    if (row.ends[column]! - start < TRANSACTION.length) return false;
    if (TRANSACTION.isAt(row.view, start)) return true;
    // Text that went through a web page may have other spaces.
    return FIRST_WORD.isAt(row.view, start) && row.text(column).normalize('NFKC').startsWith(TRANSACTION_MESSAGE);
  }

  /** Where messages are not saved, a transaction shows only by having no data and no URL. */
  private looksLikeTransaction(row: Row): boolean {
    const { dataType, URL } = this.columns;
    if (dataType < 0 || row.lookUpRepeated(this.texts, dataType) !== '') return false;
    if (URL >= 0 && !/^(null)?$/.test(row.text(URL))) return false;
    this.collector.observe(URL < 0 ? 'possible-transactions' : 'assumed-transactions');
    return URL >= 0;
  }

  private otherLabel(text: LabelText, kind: string): LabelEntry {
    return (text.others[this.by === undefined ? kind : `${kind} ${this.group.name}`] ??= this.labelOf(text, kind));
  }

  private labelOf({ name, isUrl }: LabelText, kind: string): LabelEntry {
    const { collector } = this;
    if (this.group.isSetUp) collector.observe('set-up-groups');
    if (isUrl && this.columns.URL !== ABSENT) collector.observe('own-url-labels');
    if (name.endsWith('-0')) collector.observe('first-child-labels');
    const traits = { tag: threadGroupTag(this.by, this.group.name), isRepeat: kind === 'repeat' };
    return collector.labelFor(name, traits.isRepeat ? 'request' : kind, traits);
  }

  private isOwnUrl({ bytes, starts, ends }: Row): boolean {
    const { label, URL, threadName } = this.columns;
    return (
      URL !== ABSENT &&
      threadName !== ABSENT &&
      bytes.compare(bytes, starts[label], ends[label], starts[URL], ends[URL]) === 0
    );
  }

  /** Makes the row's thread group the current one, and returns the thread's number. */
  private findThread(row: Row): number {
    const { columns } = this;
    const { bytes } = row;
    const start = columns.threadName === ABSENT ? 0 : row.starts[columns.threadName]!;
    const end = columns.threadName === ABSENT ? 0 : row.ends[columns.threadName]!;
    let hyphen = end - 1;
    while (hyphen > start && (bytes[hyphen]! - ZERO) >>> 0 <= 9) hyphen--;
    const number = hyphen >= start && bytes[hyphen] === HYPHEN ? digitsAt(row.view, hyphen + 1, end) : -1;
    const group = this.groups.getRepeated(row.view, start, number < 0 ? end : hyphen);
    if (group !== this.group) this.group = group;
    const host = columns.Hostname === ABSENT ? '' : row.lookUp(this.texts, columns.Hostname);
    if (group.users?.host !== host) group.users = groupIn(this.collector.userGroups, host, group.name);
    return number;
  }

  private causeOf(row: Row, status: Status): number {
    const { causes, columns, texts } = this;
    const message = status.isHttpError ? '' : row.lookUp(texts, columns.responseMessage);
    const assertion = status.isHttpError ? '' : row.lookUp(texts, columns.failureMessage);
    const key = status.isHttpError ? status.code : `${status.code}\n${message}\n${assertion}`;
    let cause = causes.get(key);
    if (cause !== undefined) return cause;
    const failure = failureOf(status, message, assertion);
    cause = this.collector.causes.idOf(failure, failureKindOf(failure, wasAnswered(status)));
    if (causes.size > 10_000) causes.clear();
    if (key.length < 1000) causes.set(key, cause);
    return cause;
  }
}
