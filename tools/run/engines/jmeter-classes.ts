// Which classes an installation of JMeter can load.
import { existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { unzipSync } from 'fflate';

type Properties = Record<string, string>;

/** JMeter's own files need no more of the format than this. */
export function readProperties(path: string): Properties {
  const lines = existsSync(path) ? readFileSync(path, 'latin1').matchAll(/^\s*([^#!\s=]+)\s*=[ \t]*(.*)/gm) : [];
  return Object.fromEntries(Array.from(lines, ([, key, value]) => [key, value!.trim().replace(/\\(.)/g, '$1')]));
}

function classesInJar(jar: string): string[] {
  const names: string[] = [];
  try {
    unzipSync(readFileSync(jar), { filter: ({ name }) => (names.push(name), false) });
  } catch {
    // JMeter cannot load from a damaged jar either.
  }
  return names;
}

/** The jars and folders that JMeter loads from when it starts in `cwd`, its own modules first. */
export function classPath(home: string, cwd: string, given: Properties): string[] {
  const userFile = [cwd, join(home, 'bin')].map((folder) => join(folder, 'user.properties')).find(existsSync);
  const set = {
    ...readProperties(join(home, 'bin', 'jmeter.properties')),
    ...readProperties(userFile ?? ''),
    ...given,
  };
  const added = [
    ...[set.search_paths, set.plugin_dependency_paths].flatMap((paths) => paths?.split(';') ?? []),
    ...(set['user.classpath']?.split(delimiter) ?? []),
  ];
  return [join(home, 'lib', 'ext'), ...added.filter(Boolean).map((path) => resolve(cwd, path)), join(home, 'lib')];
}

/** Of these classes or packages, those that are nowhere on the path. It opens no more jars than it must. */
export function missingFrom(paths: string[], classes: string[]): string[] {
  const fileFor = (name: string) => name.replaceAll('.', '/') + (name.endsWith('.') ? '' : '.class');
  let missing = classes;
  for (const path of paths.filter(existsSync)) {
    const isFolder = statSync(path).isDirectory();
    if (isFolder) missing = missing.filter((name) => !existsSync(join(path, fileFor(name))));
    const jars = isFolder
      ? readdirSync(path).flatMap((name) => (name.endsWith('.jar') ? join(path, name) : []))
      : [path];
    for (const jar of jars) {
      if (missing.length === 0) return [];
      const entries = `\n${classesInJar(jar).join('\n')}`;
      missing = missing.filter((name) => !entries.includes(`\n${fileFor(name)}`));
    }
  }
  return missing;
}
