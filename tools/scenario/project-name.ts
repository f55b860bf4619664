import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parse as parseToml } from 'smol-toml';

type Named = { name?: unknown } | undefined;

function nameInToml(text: string): unknown {
  const { project, tool, package: crate } = parseToml(text) as Record<string, Named & { poetry?: Named }>;
  return (project ?? tool?.poetry ?? crate)?.name;
}

const MANIFESTS: [file: RegExp, nameIn: (text: string, file: string) => unknown][] = [
  [/^(pyproject|Cargo)\.toml$/, nameInToml],
  [/^pom\.xml$/, (text) => /<artifactId>(.+?)</.exec(text.replace(/<parent>.*?<\/parent>/s, ''))?.[1]],
  [/^settings\.gradle(\.kts)?$/, (text) => /rootProject\.name\s*=\s*["'](.+?)["']/.exec(text)?.[1]],
  [/\.(slnx?|[cf]sproj)$/, (_, file) => file.replace(/\.\w+$/, '')],
  [/^go\.mod$/, (text) => /^module\s+(\S+?)(\/v\d+)?\s*$/m.exec(text)?.[1]],
  [/^package\.json$/, (text) => (JSON.parse(text) as Named)?.name],
];

/** These say what a folder is for, and not whose it is. */
const OF_TESTS = /^(perf|performance|load|load-?tests?|loadlab|bench|benchmarks?|tests?)$/i;

function declaredName(folder: string): string | undefined {
  for (const [pattern, nameIn] of MANIFESTS) {
    try {
      const file = readdirSync(folder).find((each) => pattern.test(each));
      const name = file && nameIn(readFileSync(join(folder, file), 'utf8'), file);
      if (typeof name === 'string' && /\w$/.test(name)) return name.split('/').at(-1);
    } catch {
      // A manifest that cannot be read names nothing.
    }
  }
  return undefined;
}

/** The name in the nearest manifest of the folder's repository, or else that of the repository's folder. */
export function nameProject(folder: string): string | undefined {
  const upwards = [folder];
  while (dirname(upwards.at(-1)!) !== upwards.at(-1)) upwards.push(dirname(upwards.at(-1)!));
  const repository = upwards.findIndex((each) => existsSync(join(each, '.git')));
  const top = repository >= 0 ? repository : upwards.findIndex((each) => !OF_TESTS.test(basename(each)));
  const declared = upwards.slice(0, top + 1).flatMap((each) => declaredName(each) ?? []);
  return declared.find((name) => !OF_TESTS.test(name)) ?? (basename(upwards[top]!) || undefined);
}
