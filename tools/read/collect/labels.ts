import type { RecordedLabel, ReplySizes } from '../../model/recording.js';
import { limits } from '../limits.js';
import type { Named, Naming } from './name-table.js';

export const UNNAMED = 'All requests';
/** The kind of JMeter's rows with no message, data type or URL, until the whole file shows what they are. */
export const BLANK = 'blank';

export interface LabelEntry extends Named {
  samples: number;
  firstMs: number;
  receivedBytes: number;
  sentBytes: number;
  replies: ReplySizes;
}

export const noReplies = (): ReplySizes => ({ count: 0, bytes: 0, squares: 0 });

export function addReply({ replies }: LabelEntry, bytes: number): void {
  replies.count++;
  replies.bytes += bytes;
  replies.squares += bytes * bytes;
}

export interface CheckEntry extends Named {
  passed: number;
  failed: number;
}

const ORIGIN_AND_PATH = /^((?:[^/]*\/\/)?[^/]*)(\/.*)?$/s;

type Marks = Pick<RecordedLabel, 'method' | 'isLeftOut' | 'isFirstStep' | 'isRepeat'>;

const METHOD = /^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|TRACE|QUERY)$/;

/** The method, if it is one that may set the requests to this label apart. */
export function methodOn(name: string, method = ''): string | undefined {
  return METHOD.test(method) && /^(\/|\w+:\/\/)/.test(name) ? method : undefined;
}

/** A table tells its entries apart by name and kind, so a label's marks travel in its kind. */
export function markedKind(kind: string, { method = '', isLeftOut, isFirstStep, isRepeat }: Marks): string {
  return [kind, method, isLeftOut && 'left-out', isFirstStep && 'first-step', isRepeat && 'repeat'].join(' ').trimEnd();
}

export function kindAndMarks(marked: string): Marks & Pick<RecordedLabel, 'kind'> {
  const [kind, method, isLeftOut, isFirstStep, isRepeat] = marked.split(' ') as [RecordedLabel['kind'], ...string[]];
  return {
    kind,
    ...(method && { method }),
    ...(isLeftOut && { isLeftOut: true }),
    ...(isFirstStep && { isFirstStep: true }),
    ...(isRepeat && { isRepeat: true }),
  };
}

export function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}

/** A name as it is kept. Accents have one spelling, and long names that differ only in their ends stay apart. */
export function keptName(text: string): string {
  const name = text.normalize();
  if (name.length <= limits.nameLength) return name;
  // The copy lets go of the long text, which a slice would keep alive.
  return Buffer.from(`${name.slice(0, limits.nameLength)}… (${hashOf(name).toString(16)})`).toString();
}

function foldPath(name: string, fold: (path: string) => string): string {
  const [, origin = '', path] = ORIGIN_AND_PATH.exec(name) ?? [];
  return path === undefined ? name : origin + fold(path);
}

function keepSegments(count: number): (name: string) => string {
  const rest = new RegExp(`^((?:/[^/]*){${count}})/.*$`, 's');
  return (name) => foldPath(name, (path) => path.replace(rest, '$1/…'));
}

/** The first folds take out ids. The later ones join different endpoints. */
export const foldsOfIds = 2;

const folds: Naming<Named>['folds'] = [
  (name) =>
    foldPath(name, (path) =>
      path.replace(/[?#].*/s, '?…').replace(/[^/?]+/g, (segment) => (/^(?!v\d$).*\d/s.test(segment) ? ':id' : segment)),
    ),
  (name) => name.replace(/[\da-f]{8}-[\da-f-]{27}|[\p{L}\d]+/giu, (word) => (/\d/.test(word) ? ':id' : word)),
  ...[3, 2, 1, 0].map(keepSegments),
  (name) => name.replace(/^(.[\p{L}\d]*)[^\p{L}\d].*$/su, '$1…'),
  (name) => name.replace(/^(.).{12,}$/su, '$1…'),
  () => '(all labels)',
];

export const labelNaming: Naming<LabelEntry> = {
  limit: limits.labels,
  folds,
  create: ({ id, name, kind }) => ({
    id,
    name,
    kind,
    samples: 0,
    firstMs: Infinity,
    receivedBytes: 0,
    sentBytes: 0,
    replies: noReplies(),
  }),
  absorb(into, from) {
    into.samples += from.samples;
    into.firstMs = Math.min(into.firstMs, from.firstMs);
    into.receivedBytes += from.receivedBytes;
    into.sentBytes += from.sentBytes;
    for (const key of ['count', 'bytes', 'squares'] as const) into.replies[key] += from.replies[key];
  },
  rank: ({ firstMs }) => firstMs,
};

export const checkNaming: Naming<CheckEntry> = {
  limit: limits.checks,
  folds,
  create: ({ id, name, kind }) => ({ id, name, kind, passed: 0, failed: 0 }),
  absorb(into, from) {
    into.passed += from.passed;
    into.failed += from.failed;
  },
  rank: () => 0,
};
