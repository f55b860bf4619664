// Which requests of a recording are the service's work.
import { InputError } from '../../../errors.js';
import { counted, list } from '../../../text/words.js';
import { headerIn, isSupported, splitAt } from '../request.js';
import type { Exchange } from './entries.js';

const STATIC_KIND = /^(script|stylesheet|image|font|media|manifest|texttrack)$/;
const STATIC_TYPE = /^(image|font|audio|video)\/|css|(java|ecma)script|wasm|font-/i;
const STATIC_NAME =
  /\.([cm]?js|css|map|ico|png|jpe?g|gif|svg|webp|avif|woff2?|[ot]tf|eot|mp[34]|webm|wasm|webmanifest)$/i;

function isStatic({ method, kind, target, reply }: Exchange): boolean {
  const [path] = splitAt(target, '?');
  // An API may well answer for /packages/chart.js.
  const isNamedSo = STATIC_NAME.test(path) && (!/\/json/.test(reply.type) || /\.(map|ico)$/.test(path));
  return method === 'GET' && (STATIC_KIND.test(kind) || STATIC_TYPE.test(reply.type) || isNamedSo);
}

/** The first that holds says why a request is left out. */
const LEFT_OUT: Record<string, (exchange: Exchange) => boolean> = {
  'static file': isStatic,
  'cached request': ({ isFromCache }) => isFromCache,
  'CORS preflight': ({ method, headers }) =>
    method === 'OPTIONS' && !!headerIn(headers, 'access-control-request-method'),
  stream: ({ reply }) => reply.status === 101 || reply.type.includes('event-stream'),
  'unanswered request': ({ reply }) => reply.status !== undefined && reply.status <= 0,
  'unsupported request': ({ method }) => !isSupported(method),
};

/** The one with the most replies in JSON or HTML, which trackers seldom give. Of equals, the one that was sent more data. */
function busiestOrigin(exchanges: Exchange[]): string | undefined {
  const scores = new Map<string, number>();
  for (const { origin, reply, method } of exchanges) {
    const score = (/json|html/.test(reply.type) ? 1 : 0) + (method === 'GET' ? 1 : 2) / (2 * exchanges.length + 1);
    scores.set(origin, (scores.get(origin) ?? 0) + score);
  }
  return [...scores].sort(([, a], [, b]) => b - a)[0]?.[0];
}

export function select(
  all: Exchange[],
  wanted: string | undefined,
): { url: string; kept: Exchange[]; notes: string[] } {
  const reasons = all.map((exchange) => Object.keys(LEFT_OUT).find((reason) => LEFT_OUT[reason]!(exchange)));
  const counts = Object.keys(LEFT_OUT).flatMap((reason) => {
    const { length } = reasons.filter((each) => each === reason);
    return length > 0 ? counted(length, reason) : [];
  });
  const notes = counts.length > 0 ? [`Left out: ${list(counts, Infinity)}.`] : [];
  const work = all.filter((_, index) => !reasons[index]);
  if (work.length === 0) throw new InputError(['It holds no request to replay.', ...notes].join(' '));

  const origins = [...new Set(work.map(({ origin }) => origin))];
  const isWanted = (origin: string) => origin === URL.parse(wanted!)?.origin || new URL(origin).host === wanted;
  const url = wanted ? origins.find(isWanted) : busiestOrigin(work);
  if (!url) throw new InputError(`It has no request for that --origin. It has ${list(origins, 20)}.`);
  const kept = work.filter(({ origin }) => origin === url);
  if (kept.length < work.length) {
    const others = list(
      origins.filter((origin) => origin !== url),
      6,
    );
    notes.push(
      `Left out: ${counted(work.length - kept.length, 'request')} to ${others}. --origin keeps another server.`,
    );
  }
  return { url, kept, notes };
}
