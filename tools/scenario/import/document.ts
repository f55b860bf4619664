// Reads JSON or YAML within the limits. No message quotes the file, which may hold secrets.
import { Composer, Lexer, Parser, isScalar, visit, type CST } from 'yaml';
import { InputError, messageOf } from '../../errors.js';
import { replaceLeaves } from './json-leaves.js';
import { checkDepth, checkSize } from './limits.js';

// An example such as 9007199254740993 or 1.0 would change as a number, so it is carried as marked text.
const NUMBER_MARK = /~loadlab-number~([^~]+)~/g;
const QUOTED_MARK = new RegExp(`"${NUMBER_MARK.source}"`, 'g');
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
/** The keys whose numbers are computed with, or are no example. */
const NO_EXAMPLE = /^((exclusiveM|m)(in|ax)(imum|Length|Items|Properties)|multipleOf|openapi|swagger|version)$/;

function markIfInexact(digits: string, key: unknown): string | undefined {
  const isInexact = String(Number(digits)) !== digits && JSON_NUMBER.test(digits);
  return isInexact && !NO_EXAMPLE.test(String(key)) ? `~loadlab-number~${digits}~` : undefined;
}

/** A value of a document as JSON, with each number as the document has it. */
export const writeJson = (value: unknown, indent?: number): string =>
  (JSON.stringify(value, null, indent) ?? '').replace(QUOTED_MARK, '$1');

/** The same, but a string goes without quotes. */
export const writeText = (value: unknown): string =>
  typeof value === 'string' ? value.replace(NUMBER_MARK, '$1') : writeJson(value);

function invalid(kind: string, text: string, offset: number | undefined): InputError {
  const line = offset === undefined ? '' : ` at line ${text.slice(0, offset).split('\n').length}`;
  return new InputError(`It is not valid ${kind}${line}. If it was cut short, save it again.`);
}

const [QUOTE, BACKSLASH, OPEN_LIST, OPEN_OBJECT, END_LIST, END_OBJECT] = Buffer.from('"\\[{]}');

/** Ahead of the parser, which would build all of a deep text first. */
function checkNesting(text: string): void {
  for (let at = 0, depth = 0, isInString = false; at < text.length; at++) {
    const sign = text.charCodeAt(at);
    if (sign === BACKSLASH) at++;
    else if (sign === QUOTE) isInString = !isInString;
    else if (isInString) continue;
    else if (sign === OPEN_LIST || sign === OPEN_OBJECT) checkDepth(++depth);
    else if (sign === END_LIST || sign === END_OBJECT) depth--;
  }
}

function readJson(text: string): unknown {
  checkNesting(text);
  let document: object;
  try {
    document = JSON.parse(text) as object;
  } catch (error) {
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    throw invalid('JSON', text, position ? Number(position) : undefined);
  }
  if (!('paths' in document)) return document;
  return JSON.parse(
    replaceLeaves(text, ({ isString, value, path }) => {
      const mark = isString ? undefined : markIfInexact(value, path.at(-1));
      return mark && `"${mark}"`;
    }),
  );
}

function* parseShallow(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    checkDepth(parser.stack.length - 2);
  }
  yield* parser.end();
}

/** Anchors let a short text stand for a vast or endless one. Gives about the length that it would have without them. */
function checkExpanded(node: unknown, depth: number, lengths: Map<object, number>): number {
  if (typeof node !== 'object' || node === null) return String(node).length + 1;
  checkDepth(depth);
  if (!lengths.has(node)) {
    const sum = Object.entries(node).reduce(
      (all, [key, value]) => all + key.length + checkExpanded(value, depth + 1, lengths),
      2,
    );
    checkSize(sum, 'YAML');
    lengths.set(node, sum);
  }
  return lengths.get(node)!;
}

function readYaml(text: string): unknown {
  checkSize(text.length, 'YAML');
  const [document, second] = new Composer({ merge: true, uniqueKeys: false, logLevel: 'error' }).compose(
    parseShallow(text),
    true,
  );
  const offset = document!.errors[0]?.pos[0] ?? second?.range[0];
  if (offset !== undefined) throw invalid('YAML', text, offset);
  visit(document!, {
    Scalar(role, node, ancestors) {
      if (role === 'key' || typeof node.value !== 'number') return;
      const { key } = ancestors.at(-1) as { key?: unknown };
      node.value = markIfInexact(node.source ?? '', isScalar(key) && key.value) ?? node.value;
    },
  });
  let value: unknown;
  try {
    value = document!.toJS({ maxAliasCount: 10_000 });
  } catch {
    throw new InputError('One of its anchors is missing, or is used more than 10,000 times.');
  }
  checkExpanded(value, 1, new Map());
  return value;
}

export function readDocument(text: string): object {
  return Object(/^\s*\{/.test(text) ? readJson(text) : readYaml(text.replace(/\r(?!\n)/g, '\n'))) as object;
}
