import { readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import which from 'which';
import type { Environment, Service } from './runtime.js';

const SHELL_SCRIPT = /^#!.*\b(ba|da|k|z)?sh\b/;
const COMMENT = /^\s*(#|::|rem\b).*/gim;
const BARE_AND_QUOTED_WORDS = [/[^\s"';&|()]+/g, /(?<=["'])[^"'\n]+(?=["'])/g];
const MOST_FILES = 50;
const LARGEST_TEXT_BYTES = 200_000;

export const onPath = (name: string, { env }: Service) => which.sync(name, { path: env.PATH, nothrow: true }) ?? '';

/**
 * The text of a service's command and of the shell scripts that it calls, and the files that they name.
 * Only the command's own words are looked up on the PATH.
 */
export function whatStarts(service: Service): { texts: string[]; files: string[] } {
  const { folder } = service;
  const { command = '' } = service.settings;
  const files = new Set<string>();
  const texts = [command];
  const folders = new Set([folder]);
  for (const text of texts) {
    const words = BARE_AND_QUOTED_WORDS.flatMap((word) => text.match(word) ?? []);
    for (const [index, word] of words.entries()) {
      if (words[index - 1] === 'cd') folders.add(resolve(folder, word));
      // What follows a variable or a substitution, as in "$(dirname "$0")/start.sh", is tried as a relative path.
      const paths = [...folders].flatMap((base) =>
        [word, word.replace(/^(\$[^/]*)?\//, '')].map((path) => resolve(base, path)),
      );
      if (text === command) paths.push(onPath(word, service));
      for (const file of paths.map(realFile)) {
        if (!file || files.has(file) || files.size === MOST_FILES) continue;
        files.add(file);
        const script = scriptAt(file);
        if (script) folders.add(dirname(file));
        texts.push(script);
      }
    }
  }
  return { texts, files: [...files] };
}

/** One of these variables that is unset, and to which the service's shell would give a default: `${NAME:-default}`. */
export function defaultOverriddenBy(variables: Environment, service: Service): string | undefined {
  const { texts } = whatStarts(service);
  return Object.keys(variables).find(
    (name) => !service.env[name] && texts.some((text) => new RegExp(`\\$\\{${name}:?[-=](?!(""|'')?\\})`).test(text)),
  );
}

/** A shell script without its comments. Empty for anything else. */
function scriptAt(file: string): string {
  const text = textAt(file);
  return SHELL_SCRIPT.test(text) || /\.(sh|cmd|bat|ps1)$/i.test(file) ? text.replace(COMMENT, '') : '';
}

function textAt(path: string): string {
  return orEmpty(() => (statSync(path).size > LARGEST_TEXT_BYTES ? '' : readFileSync(path, 'utf8')));
}

function realFile(path: string): string {
  return orEmpty(() => (statSync(path, { throwIfNoEntry: false })?.isFile() ? realpathSync(path) : ''));
}

/** Most words of a script are no file that can be read. */
function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}
