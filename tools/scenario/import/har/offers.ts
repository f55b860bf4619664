// The values that a reply gives, and how a step would capture each.
import { decodeHTMLAttribute } from 'entities';
import { InputError } from '../../../errors.js';
import type { Capture } from '../draft.js';
import { keysOf, looksLikeJson, visitLeaves, type Leaf } from '../json-leaves.js';
import { decoded, headerIn, splitAt, subjectOf, type SentValue } from '../request.js';
import type { Exchange } from './entries.js';
import { makePattern, runFinder } from './patterns.js';

export interface Offer extends Omit<SentValue, 'place'> {
  /** In a Location, its name is the parameter's or the segment before it. In a text it has none. */
  place: 'named' | 'location' | 'text';
  /** Given the name that a request sends it by. */
  findSource(name: string): Capture | undefined;
}

/** A shorter value may stand in a text by chance. */
export const SHORTEST_RARE = 8;

function jsonPathOf({ path }: Leaf): string {
  const quoted = (key: string) => (key.includes("'") ? `["${key}"]` : `['${key}']`);
  const parts = path.map((part) =>
    typeof part === 'number' ? `[${part}]` : /^[\w-]+$/.test(part) ? `.${part}` : quoted(part),
  );
  return `$${parts.join('')}`;
}

export function cookiesSetBy({ reply }: Exchange): [name: string, value?: string][] {
  // Firefox puts them all in one header, a line each.
  const lines = reply.headers.flatMap(([name, value]) => (/^set-cookie$/i.test(name) ? value.split('\n') : []));
  return lines.map((line) => splitAt(splitAt(line, ';')[0].trim(), '='));
}

function offerJson({ reply, target }: Exchange): Offer[] {
  const offers: Offer[] = [];
  const subject = subjectOf(target);
  try {
    visitLeaves(looksLikeJson(reply.text) ? reply.text : '', (leaf) => {
      const [name = 'id', owner = subject] = keysOf(leaf).filter(
        (key, index) => !index || !/^(data|items|results?|value|content)$/i.test(key),
      );
      offers.push({ place: 'named', name, owner, value: leaf.value, findSource: () => jsonPathOf(leaf) });
    });
  } catch (error) {
    // A reply that is nested too deeply costs only its own values.
    if (!(error instanceof InputError)) throw error;
  }
  return offers;
}

/** As it is, and as a page's script would decode it. */
function offerBoth(name: string, owner: string, value: string, source: Exclude<Capture, string>): Offer[] {
  const plain = decoded(value) ?? value;
  const offer: Offer = { place: 'named', name, owner, value, findSource: () => source };
  return plain === value
    ? [offer]
    : [offer, { ...offer, value: plain, findSource: () => ({ ...source, decode: 'url' }) }];
}

/** Those that have a name: in JSON, a header or a cookie. */
export function listNamedOffers(exchange: Exchange): Offer[] {
  const inHeaders = exchange.reply.headers
    .filter(([name]) => !/^(set-cookie|content-|access-control-|date$|:)/i.test(name))
    .flatMap(([name, value]) => {
      const [, token] = /^Bearer (\S+)$/i.exec(value) ?? [];
      return offerBoth(name, subjectOf(exchange.target), token ?? value, {
        header: name,
        ...(token && { pattern: ' (\\S+)' }),
      });
    });
  const inCookies = cookiesSetBy(exchange).flatMap(([name, value = '']) =>
    offerBoth(name, '', value.replace(/^"(.*)"$/, '$1'), { cookie: name }),
  );
  return [...offerJson(exchange), ...inHeaders, ...inCookies];
}

const [findAnyRuns, findRareRuns] = [runFinder(1), runFinder(SHORTEST_RARE)];

function* offerInText(text: string, type: string, isWanted: (value: string) => boolean): Generator<Offer> {
  const isLocation = type === 'location';
  for (const run of (isLocation ? findAnyRuns : findRareRuns)(text)) {
    const hasEscape = /[%&]/.test(run.text);
    if (!hasEscape && !isWanted(run.text)) continue;
    // The next value may have an escape where this one has none, so the place decides first.
    const usual = run.isInQuery ? 'url' : /html|xml/.test(type) && run.isDelimited ? 'html' : undefined;
    const forms = [usual, undefined, ...(hasEscape ? (['url', 'html'] as const) : [])] as const;
    for (const decode of new Set(forms)) {
      const value = decode === 'url' ? decoded(run.text) : decode ? decodeHTMLAttribute(run.text) : run.text;
      if (value === undefined || !isWanted(value)) continue;
      const [, name = ''] = (isLocation && /([\w-]*)[=/]$/.exec(text.slice(Math.max(0, run.at - 60), run.at))) || [];
      const findSource = (sentAs: string) => {
        const pattern = makePattern(text, run, sentAs);
        return pattern && { ...(isLocation && { header: 'Location' }), pattern, ...(decode && { decode }) };
      };
      yield { place: name ? 'location' : 'text', name, owner: '', value, findSource };
    }
  }
}

/** Those that are easiest to capture first. */
export function* listOffers(exchange: Exchange, isWanted: (value: string) => boolean): Generator<Offer> {
  const { headers, text, type } = exchange.reply;
  const named = listNamedOffers(exchange).filter(({ value }) => isWanted(value));
  yield* named;
  const values = new Set(named.map(({ value }) => value));
  const location = headerIn(headers, 'location');
  if (location) yield* offerInText(location, 'location', isWanted);
  yield* offerInText(text, type, (value) => isWanted(value) && !values.has(value));
}
