// A draft as a short, commented scenario.
import wrapAnsi from 'wrap-ansi';
import { Document, isCollection, isPair, visit, type Node } from 'yaml';
import { holdsName } from '../flows/template.js';
import { asTemplate, listSteps, type Draft, type DraftStep } from './draft.js';
import { asOneLine, listNotes } from './notes.js';
import { makeSettings, mapValues } from './settings.js';

const WIDTH = 120;
const STYLE = { lineWidth: 0, singleQuote: true, doubleQuotedAsJSON: true } as const;
/** The library's blocks lose spaces at the start of a text, and a bare "<<" would merge. */
const NEEDS_ESCAPES = /^\s|^<<$|[\uFFFD\p{Cs}]/u;

function comment(text: string): string {
  const line = asOneLine(text);
  return (line.length > WIDTH - 2 ? wrapAnsi(line, WIDTH - 2) : line).replace(/^/gm, ' ');
}

function sharedHeaders(steps: DraftStep[]): DraftStep['headers'] {
  const isShared = ([name, value]: [string, string]) => steps.every(({ headers }) => headers[name] === value);
  return Object.fromEntries(Object.entries(steps[0]?.headers ?? {}).filter(isShared));
}

function without(headers: DraftStep['headers'], shared: DraftStep['headers']): DraftStep['headers'] {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !Object.hasOwn(shared, name)));
}

/** On one line if it fits, and otherwise those of its values that do. */
function compact<Made>(node: Made, room: number): Made {
  if (!isCollection(node)) return node;
  const text = JSON.stringify(node);
  if (text.length <= room && !text.includes('\\n')) node.flow = true;
  else for (const item of node.items) compact(isPair(item) ? item.value : item, room - 12);
  return node;
}

function stepNode(document: Document, step: DraftStep, shared: DraftStep['headers']): Node {
  // A step to another server inherits no header.
  const headers = step.route.startsWith('/') ? without(step.headers, shared) : step.headers;
  const node = document.createNode(makeSettings({ ...step, headers }));
  if (step.off) node.commentBefore = comment(step.off);
  return compact(node, WIDTH - 16);
}

/** `start` holds the keys that would start the user's own service. */
export function scenarioText(draft: Draft, source: string, start: string[]): string {
  const document = new Document({}, { aliasDuplicateObjects: false });
  const add = (key: string, value: unknown, about?: string): void => {
    const node = document.createNode(key);
    if (about) Object.assign(node, { spaceBefore: true, commentBefore: about });
    document.add(document.createPair(node, value));
  };
  // Outside `login` and `flows`, braces can be neither filled in nor escaped.
  const everywhere = Object.fromEntries(
    Object.entries(sharedHeaders(listSteps(draft))).filter(([, value]) => !holdsName(asTemplate(value))),
  );
  const flows = draft.flows.map(({ name, steps }) => {
    const shared = steps.length > 1 ? sharedHeaders(steps) : everywhere;
    const headers = mapValues(without(shared, everywhere), asTemplate);
    return {
      name,
      headers: headers && compact(document.createNode(headers), WIDTH - 20),
      steps: steps.map((step) => stepNode(document, step, shared)),
    };
  });

  document.commentBefore = [
    ' yaml-language-server: $schema=./scenario.schema.json\n ',
    ...[`Made from ${source}. Run it with \`loadlab run loadlab.yaml\`.`, ...listNotes(draft)].map(comment),
  ].join('\n');
  add('title', asOneLine(draft.title) || 'API');
  const aboutUrl = [' Send load only to a server that you may load.'];
  if (start.length > 0) aboutUrl.push(' To have loadlab start your service, put this in place of `url`:');
  add('url', asTemplate(draft.url), [...aboutUrl, ...start.map((line) => ` ${line}`)].join('\n'));
  for (const [key, value] of Object.entries(draft.tls ?? {})) if (value) add(key, value);
  add('rate', 5, ' A gentle start, in journeys a second. A journey is one pass through a flow.');
  add('duration', '10s');
  add('budget', document.createNode(['p95<500ms', 'error-rate<1%'], { flow: true }));
  const headers = mapValues(everywhere, asTemplate);
  if (headers) add('headers', compact(document.createNode(headers), WIDTH - 16), ' For every step.');
  const login = draft.login.map((step) => stepNode(document, step, everywhere));
  if (login.length > 0)
    add(
      'login',
      login,
      ' Once for each user, and out of the summary. `data: users.csv` gives each their own {{column}}.',
    );
  add(
    'flows',
    flows,
    flows.length > 1
      ? ' They take turns. Give one a `weight` to take it more often.'
      : ' The steps of a journey, in order.',
  );
  visit(document, {
    Scalar(_, scalar) {
      if (NEEDS_ESCAPES.test(String(scalar.value))) scalar.type = 'QUOTE_DOUBLE';
    },
  });
  // Written out, that sign marks a file as damaged.
  return Buffer.from(document.toString(STYLE)).toString().replaceAll('\uFFFD', '\\uFFFD');
}
