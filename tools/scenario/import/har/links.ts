// Finds the values that one reply gives and a later request sends.
import { GENERATED, uniqueNames, valueMark, wordsOf, type DraftStep } from '../draft.js';
import type { SentValue } from '../request.js';
import { isSecret } from '../secrets.js';
import type { Exchange } from './entries.js';
import { SHORTEST_RARE, listOffers, type Offer } from './offers.js';

const ID_WORD = /^(id|uuid|guid|slug|sku|key|code|number|ref|reference|handle)$/;
const singular = (word: string): string => word.replace(/ies$/, 'y').replace(/(?<=ss|x|ch|sh)es$|(?<!s|u)s$/, '');

/** What an id is the id of: "cart" for `cartId`, for `id` under `carts`, and for /cart/7. Undefined if it is no id. */
function thingOf({ name, owner, place }: Offer | SentValue): string | undefined {
  const words = wordsOf(name).map(singular);
  if (place === 'path') return words.at(-1);
  if (!ID_WORD.test(words.at(-1) ?? '')) return undefined;
  return words.at(-2) ?? singular(wordsOf(owner).at(-1) ?? '');
}

/** Too unusual to stand in a reply by chance. */
function isRare(sent: SentValue): boolean {
  const { value, place } = sent;
  if (value.length < SHORTEST_RARE || /\s/.test(value) || place === 'text') return false;
  return /\d.*\d/.test(value) || isSecret(sent) || (value.length >= 16 && /[a-z][A-Z].*[a-z][A-Z]/.test(value));
}

function agree(offer: Offer, sent: SentValue): boolean {
  if (offer.place === 'text') return false;
  if (offer.place === 'location')
    return offer.name === sent.name && (sent.place === 'path' ? /\d/.test(sent.value) : thingOf(sent) !== undefined);
  const [given, wanted] = [thingOf(offer), thingOf(sent)];
  if (given === undefined) return isSecret(sent) && wordsOf(offer.name).at(-1) === 'token';
  const isAlike = wanted !== undefined && (given === wanted || (sent.value.length >= 3 && /\d/.test(sent.value)));
  return isAlike || (sent.place !== 'path' && singular(wordsOf(sent.name).at(-1) ?? '') === given);
}

function nameOf(offer: Pick<SentValue, 'name' | 'owner'>): string {
  const own = wordsOf(offer.name.replace(/^x-/i, ''));
  const words =
    own.length === 1 && ID_WORD.test(own[0]!) ? [...wordsOf(offer.owner).slice(-1).map(singular), ...own] : own;
  return words.map((word, index) => (index ? word.charAt(0).toUpperCase() + word.slice(1) : word)).join('') || 'value';
}

interface Given {
  offer: Offer;
  step: DraftStep;
  /** Once it is captured. */
  name?: string;
}

/** With more, the time would grow with the square of the recording's length. */
const [MOST_OFFERS_OF_A_VALUE, MOST_SEARCHES_OF_A_REPLY] = [50, 100];

export class Links {
  /** By value, the earliest first: the first reply to hold a value is the one that made it. */
  private readonly given = new Map<string, Given[]>();
  private readonly searches = new Map<DraftStep, number>();
  private readonly unusedName = uniqueNames('', GENERATED.keys());
  /** What the client sent before any reply held it. A reply that holds it later only repeats it. */
  private readonly typed = new Set<string>();

  /** `wanted` is every value that some request sends. */
  constructor(private readonly wanted: Set<string>) {}

  /** Lets later requests take values from this reply. */
  add(exchange: Exchange, step: DraftStep): void {
    for (const offer of listOffers(exchange, (value) => this.wanted.has(value))) {
      const all = this.given.get(offer.value) ?? [];
      const isRepeat = all.some(
        ({ offer: { name, owner, place } }) =>
          place !== 'text' && place === offer.place && name === offer.name && owner === offer.owner,
      );
      if (!isRepeat && all.length < MOST_OFFERS_OF_A_VALUE) all.push({ offer, step });
      this.given.set(offer.value, all);
    }
  }

  /** The mark for a value that an earlier reply gave, whose step then captures it. */
  markFor(sent: SentValue): string | undefined {
    if (!sent.value || this.typed.has(sent.value)) return undefined;
    const rare = isRare(sent);
    for (const given of this.given.get(sent.value) ?? []) {
      const name = (rare || agree(given.offer, sent)) && (given.name ??= this.capture(given, sent));
      if (name) return valueMark(name);
    }
    if (rare) this.typed.add(sent.value);
    return undefined;
  }

  private capture({ offer, step }: Given, sent: SentValue): string | undefined {
    if (offer.place === 'text') {
      this.searches.set(step, (this.searches.get(step) ?? 0) + 1);
      if (this.searches.get(step)! > MOST_SEARCHES_OF_A_REPLY) return undefined;
    }
    const source = offer.findSource(sent.name);
    if (!source) return undefined;
    // In a text it has no name but the one that it is sent by.
    const asSent = sent.place === 'path' ? { name: 'id', owner: sent.name } : sent;
    const name = this.unusedName(nameOf(offer.place === 'named' ? offer : asSent));
    (step.capture ??= {})[name] = source;
    return name;
  }
}
