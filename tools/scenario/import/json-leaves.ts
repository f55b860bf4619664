import { visit } from 'jsonc-parser';
import { checkDepth } from './limits.js';

export interface Leaf {
  path: (string | number)[];
  /** A string's content, or a number with all its digits. */
  value: string;
  isString: boolean;
  start: number;
  end: number;
}

export const looksLikeJson = (text: string): boolean => /^\s*(\{\s*["}]|\[)/.test(text);

/** The strings and numbers of a JSON text, with their places: a parser would round long ids and lose the spacing. */
export function visitLeaves(text: string, onLeaf: (leaf: Leaf) => void): void {
  let depth = 0;
  const enter = () => checkDepth(++depth);
  const leave = () => void depth--;
  visit(text, {
    onObjectBegin: enter,
    onArrayBegin: enter,
    onObjectEnd: leave,
    onArrayEnd: leave,
    onLiteralValue(given: unknown, start, length, _line, _column, findPath) {
      const [isString, end] = [typeof given === 'string', start + length];
      if (!isString && typeof given !== 'number') return;
      onLeaf({ path: findPath(), value: isString ? String(given) : text.slice(start, end), isString, start, end });
    },
  });
}

/** The text with what `replace` gives in the place of a leaf, which is JSON. All else stays as it is. */
export function replaceLeaves(text: string, replace: (leaf: Leaf) => string | undefined): string {
  let [result, from] = ['', 0];
  visitLeaves(text, (leaf) => {
    const replaced = replace(leaf);
    if (replaced === undefined) return;
    result += text.slice(from, leaf.start) + replaced;
    from = leaf.end;
  });
  return result + text.slice(from);
}

/** The keys on the way to a leaf, the nearest first. */
export const keysOf = ({ path }: Leaf): string[] => path.filter((part) => typeof part === 'string').reverse();
