// One operation's request, from its examples.
import { unescape } from 'node:querystring';
import { addQuery } from '../address.js';
import { writeText } from '../document.js';
import type { Pair } from '../draft.js';
import { mayWrite, type Request } from '../request.js';
import { isSecret } from '../secrets.js';
import { makeBody } from './body.js';
import { findGivenExample, type Api, type Operation, type Parameter } from './document.js';
import { findExample, findNamedValue, makeSample, readSchema } from './schema.js';
import { writePairs, writeSegment } from './styles.js';

/** The specification has these ignored as parameters. */
const IGNORED_HEADER = /^(accept|content-type|authorization)$/i;

interface Filled extends Parameter {
  value: unknown;
  /** Whether the document names the value. */
  isNamed: boolean;
}

/** Of the optional parameters, only those with an example are sent. */
function fill(parameter: Parameter, api: Api): Filled[] {
  const [media] = Object.values(parameter.content ?? {});
  const given = findGivenExample(parameter, api) ?? (media && findGivenExample(media, api));
  const schema = given === undefined ? readSchema((media ?? parameter).schema ?? { type: 'string' }, api) : {};
  const isWanted =
    parameter.required ||
    parameter.in === 'path' ||
    ((given ?? findExample(schema)) !== undefined && !isSecret({ place: 'field', name: parameter.name, value: 'x' }));
  if (!isWanted) return [];
  const named = given ?? findNamedValue(schema);
  const value = named ?? makeSample(schema);
  return [{ ...parameter, value: media ? writeText(value) : value, isNamed: named !== undefined }];
}

/** `unknown` has the parts of the path for which the document names no value. */
export function makeRequest(
  { method, path, operation }: { method: string; path: string; operation: Operation },
  parameters: Parameter[],
  credentials: Parameter[],
  api: Api,
): { request: Request; unknown: string[] } {
  const isLeftOut = ({ name, in: place }: Parameter) =>
    (place === 'header' && IGNORED_HEADER.test(name)) ||
    credentials.some((each) => each.name.toLowerCase() === name.toLowerCase());
  const sent = [...parameters.filter((each) => !isLeftOut(each)), ...credentials].flatMap((each) => fill(each, api));
  const sentIn = (place: string) => sent.filter((each) => each.in === place);
  const inPath = new Map(sentIn('path').map((each) => [each.name, each]));
  const unknown: string[] = [];
  const filled = path.replace(/#.*/, '').replace(/\{([^{}]+)\}/g, (whole, name: string) => {
    const parameter = inPath.get(name);
    if (!parameter?.isNamed) unknown.push(whole);
    return parameter ? writeSegment(name, parameter.value, parameter) : whole;
  });
  const query = sentIn('query').map((each) => writePairs(each.name, each.value, each));
  const content = mayWrite(method) ? makeBody(operation, api) : undefined;
  const headers: Pair[] = [
    ...sentIn('header').map((each): Pair => [each.name, unescape(writeSegment(each.name, each.value, each))]),
    ...sentIn('cookie').map((each): Pair => ['Cookie', writePairs(each.name, each.value, each).replaceAll('&', '; ')]),
    ...(content ? [['Content-Type', content.type] satisfies Pair] : []),
  ];
  return {
    request: { method, target: addQuery(filled, query.filter(Boolean).join('&')), headers, body: content?.body },
    unknown,
  };
}
