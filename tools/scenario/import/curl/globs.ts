// curl's lists and ranges in a URL: {a,b}, [1-10], [001-100:10] and [a-z].
import { InputError } from '../../../errors.js';

const MOST_URLS = 1000;
const GLOB = /(\\[[\]{}]|(?<!\{)\{(?:\\.|[^\\{}[\]])+\}|\[(?:\d+-\d+|[a-z]-[a-z]|[A-Z]-[A-Z])(?::[1-9]\d*)?\])/;

function checkCount(count: number): number {
  if (count >= 1 && count <= MOST_URLS) return count;
  throw new InputError(
    `A range in its URL must give from 1 to ${MOST_URLS} requests. For one at random, write {{random(1,100)}} in a step.`,
  );
}

function listChoices(glob: string): string[] {
  if (glob.startsWith('\\')) return [glob.slice(1)];
  const inside = glob.slice(1, -1);
  if (glob.startsWith('{')) return inside.split(/(?<!\\),/).map((choice) => choice.replace(/\\(.)/g, '$1'));
  const [first = '', last = '', step = '1'] = inside.split(/[-:]/);
  const isNumber = /\d/.test(first);
  const [from = 0, to = 0] = [first, last].map((end) => (isNumber ? Number(end) : end.charCodeAt(0)));
  return Array.from({ length: checkCount(Math.floor((to - from) / Number(step)) + 1) }, (_, index) => {
    const code = from + index * Number(step);
    return isNumber ? String(code).padStart(first.length, '0') : String.fromCharCode(code);
  });
}

/** In curl's order. Brackets that curl would refuse, as in `filter[state]`, stay as they are. */
export function expandGlobs(url: string): string[] {
  return url.split(GLOB).reduce(
    (urls, piece, index) => {
      const choices = index % 2 === 0 ? [piece] : listChoices(piece);
      checkCount(urls.length * choices.length);
      return urls.flatMap((start) => choices.map((choice) => start + choice));
    },
    [''],
  );
}
