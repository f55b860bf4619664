// YAML's own mistakes, in the user's words.
import { LineCounter, isAlias, isMap, isNode, isPair, isScalar, isSeq, parseDocument, visit } from 'yaml';
import type { Document, ErrorCode, Node } from 'yaml';
import { InputError } from '../errors.js';
import { didYouMean } from './nearest.js';

export type KeyPath = readonly PropertyKey[];
type Refuse = (node: Node, message: string) => never;

const INDENT = 'Line up the keys that belong together, with spaces.';
const QUOTE = 'Put single quotes around text that holds ": " or starts with a sign, as in \'a: b\'.';
const ADVICE: Partial<Record<ErrorCode, string>> = {
  MULTIPLE_DOCS: 'A second document starts here. Keep one scenario in each file, or make the two its `variants`.',
  DUPLICATE_KEY: 'This key is given twice. Keep one.',
  TAB_AS_INDENT: 'A tab indents this line. Use spaces.',
  BAD_INDENT: `This line is indented differently from its neighbours, or a bracket before it is left open. ${INDENT}`,
  BLOCK_AS_IMPLICIT_KEY: `This value runs into another key. ${INDENT} ${QUOTE}`,
  MULTILINE_IMPLICIT_KEY: `A key needs a colon and a space after it, as in "route: /orders". ${INDENT}`,
  MISSING_CHAR: 'A quote or bracket is left open, or a colon, comma, dash or space is missing.',
  BAD_DQ_ESCAPE: 'In double quotes a backslash starts an escape. Use single quotes.',
  BAD_SCALAR_START: QUOTE,
  TAG_RESOLVE_FAILED: 'A scenario has no tags such as !include. Put single quotes around text that starts with "!".',
};
const OTHER_ADVICE = `Check this line's quotes, brackets and indentation. ${QUOTE}`;

/** The settings in a YAML text, and a way to find the line of each. */
export function readYaml(source: string, shownPath: string) {
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter, prettyErrors: false, merge: true });
  const at = (offset = 0): string => `${shownPath}:${lineCounter.linePos(offset).line}`;
  // After an unknown tag, YAML would go on without the text that was meant.
  const [error] = [...document.errors, ...document.warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
  if (error) {
    const offset = openQuoteIn(document, error.pos[0]) ?? error.pos[0];
    const lead = error.code === 'MULTIPLE_DOCS' ? '' : 'This is not valid YAML. ';
    throw new InputError(`${at(offset)}: ${lead}${ADVICE[error.code] ?? OTHER_ADVICE}`);
  }
  if (!isMap(document.contents)) {
    throw new InputError(
      `${shownPath} holds no settings, such as "route: /orders". "loadlab init" writes a scenario to start from.`,
    );
  }
  const refuse: Refuse = (node, message) => {
    throw new InputError(`${at(node.range?.[0])}: ${message}`);
  };
  checkStructure(document, refuse);
  keepAsTyped(document, refuse);

  /** "file:line" of the first of these keys that the file has. */
  const locate = (...paths: KeyPath[]): string => {
    const offset = paths.map((keys) => offsetOf(document, keys)).find((found) => found !== undefined);
    return offset === undefined ? shownPath : at(offset);
  };
  try {
    return { value: document.toJS() as unknown, locate };
  } catch {
    throw new InputError(`${shownPath}: Its anchors are repeated too often. Put shared keys at the top level instead.`);
  }
}

/** A quote that is never closed is noticed only where the file ends. */
function openQuoteIn(document: Document, errorOffset: number): number | undefined {
  let start: number | undefined;
  visit(document, {
    Scalar(_, { type, range }) {
      if (type?.startsWith('QUOTE') && range?.[1] === errorOffset) start = range[0];
    },
  });
  return start;
}

function checkStructure(document: Document, refuse: Refuse): void {
  const anchors = new Map<string, Node>();
  visit(document, {
    Alias(_, node, ancestors) {
      const name = node.source;
      const anchored = anchors.get(name);
      if (!anchored) {
        const nearest = didYouMean(name, anchors.keys(), (word) => `*${word}`);
        refuse(
          node,
          `No anchor &${name} stands before this *${name}.${nearest || ' Quote text that starts with "*".'}`,
        );
      }
      if (ancestors.includes(anchored)) refuse(node, `*${name} stands inside &${name}, so it would hold itself.`);
    },
    Value(role, node) {
      if (node.anchor) anchors.set(node.anchor, node);
      if (role === 'key' && !isScalar(node))
        refuse(node, `Put quotes around text that starts with "{{" or "[", as in '{{name}}'.`);
    },
  });
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || key.source !== '<<' || key.type !== 'PLAIN') return;
      const merged = (isSeq(value) ? value.items : [value]).map((each) =>
        isAlias(each) ? each.resolve(document) : each,
      );
      if (!merged.every(isMap)) refuse(key, '"<<" takes keys with values, as in "<<: *shared".');
    },
  });
}

const TEXT_KEYS = [
  'query',
  'headers',
  'form',
  'env',
  'parameters',
  'name',
  'title',
  'question',
  'remedy',
  'costOf',
  'versus',
];
/** The keys under which the others can stand. */
const HOLDERS = ['variants', 'full', 'login', 'flows', 'steps'];

/** YAML reads 1.10 and 01234 as numbers, which would then be sent as 1.1 and 1234. */
function keepAsTyped(document: Document, refuse: Refuse): void {
  visit(document, {
    Scalar(role, node, ancestors) {
      if (role === 'key' || node.source === undefined || !['number', 'boolean'].includes(typeof node.value)) return;
      const keys = ancestors.flatMap((each) => (isPair(each) && isScalar(each.key) ? String(each.key.value) : []));
      const key = keys.find((each) => !HOLDERS.includes(each)) ?? '';
      if (TEXT_KEYS.includes(key) || (key === 'body' && keys.at(-1) === key && role === 'value'))
        node.value = node.source;
      if (key === 'expect' && typeof node.value === 'number' && /^0\d|\d{16}/.test(node.source))
        node.value = node.source;
      const isInexact =
        /^[+-]?0[\dxo]|^[+-]?\.(inf|nan)/i.test(node.source) || node.source.replace(/\D/g, '').length > 15;
      if (key === 'body' && typeof node.value === 'number' && isInexact)
        refuse(node, `${node.source} cannot be sent exactly as a JSON number. Quote it, or give the body as text.`);
    },
  });
}

function offsetOf(document: Document, keys: KeyPath): number | undefined {
  const parent = document.getIn(keys.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === keys.at(-1))?.key
    : document.getIn(keys, true);
  return isNode(node) ? node.range?.[0] : undefined;
}
