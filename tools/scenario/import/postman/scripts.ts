// No script is run. The one thing that most of them do, to keep a value of the reply, is read from their text.
import type { Item } from 'postman-collection';

const REPLY = String.raw`pm\.response\.json\(\)|JSON\.parse\(responseBody\)`;
const PATH = String.raw`(?:\??\.\w+|\[\d+\]|\['[^']*'\]|\["[^"]*"\])*`;
const DECLARATION = new RegExp(
  String.raw`\b(?:const|let|var)\s+(\w+)\s*=\s*(${REPLY}|\w+)(${PATH})[ \t]*(?:;|$)`,
  'gm',
);
const SET = String.raw`(?:\bpm\.\w+\.set|\bpostman\.set\w+Variable)\(\s*["'\x60]([^"'\x60]+)["'\x60]\s*,`;
const ASSIGNMENT = new RegExp(String.raw`${SET}\s*(${REPLY}|\w+)(${PATH})\s*\)`, 'g');

/** Its own and its folders', without comments. */
export function readScript(item: Item, listen: 'prerequest' | 'test'): string {
  const sources = item.events.listeners(listen).map(({ script }) => script?.toSource() ?? '');
  return sources
    .join('\n')
    .replace(/^[ \t]*(\/\/.*|\/\*[^]*?(\*\/|(?![^])))/gm, '')
    .trim();
}

export const findSetVariables = (script: string): string[] =>
  [...script.matchAll(new RegExp(SET, 'g'))].map(([, name]) => name!);

export const steersRun = (script: string): boolean => /\.(sendRequest|setNextRequest|runRequest)\(/.test(script);

/** The JSON path for each variable that the script sets from the reply. */
export function findCaptures(script: string): Map<string, string> {
  const paths = new Map([
    ['pm.response.json()', '$'],
    ['JSON.parse(responseBody)', '$'],
  ]);
  const captures = new Map<string, string>();
  for (const [pattern, found] of [
    [DECLARATION, paths],
    [ASSIGNMENT, captures],
  ] as const) {
    for (const [, name = '', start = '', path = ''] of script.matchAll(pattern))
      if (paths.has(start) && !path.endsWith('.length')) found.set(name, paths.get(start) + path.replaceAll('?.', '.'));
  }
  return captures;
}
