// Finds the service in a folder, and the command that starts it on the port in PORT.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { stringify } from 'yaml';
import { serveModule, serveProject } from './python-project.js';

export interface Project {
  /** Such as "a Node service in package.json". */
  found: string;
  /** The scenario's keys, a line each. */
  lines: string[];
}

interface Kind {
  title: string;
  file: RegExp;
  /** Commands to run in `from`, by default the file's folder. Undefined if the file is not that of a service. */
  keys(text: string, name: string, folder: string): { build?: string; command: string; from?: string } | undefined;
}

const IS_WINDOWS = process.platform === 'win32';
const PORT = IS_WINDOWS ? '%PORT%' : '$PORT';
const DEEPEST = 2;
const NOT_SOURCE = /^(\.|node_modules$|bin$|obj$|target$|build$|dist$|venv$|vendor$|results$|tests?$)/;

const quoted = (path: string): string =>
  /^[\w./-]+$/.test(path) ? path : IS_WINDOWS ? `"${path}"` : `'${path.replaceAll("'", "'\\''")}'`;
const wrapperOr = (program: string, wrapper: string, folder: string): string =>
  existsSync(join(folder, wrapper)) ? `.${sep}${wrapper}` : program;

const KINDS: Kind[] = [
  {
    title: 'an ASP.NET Core service',
    file: /\.[cf]sproj$/,
    keys: (text, name) =>
      text.includes('Microsoft.NET.Sdk.Web')
        ? { command: `dotnet run --project ${quoted(name)} --configuration Release --no-launch-profile` }
        : undefined,
  },
  {
    title: 'a Spring Boot service',
    file: /^(pom\.xml|build\.gradle(\.kts)?)$/,
    keys(text, name, folder) {
      if (!/spring-boot-maven-plugin|org\.springframework\.boot["']/.test(text)) return undefined;
      // From a jar, since spring-boot:run and bootRun switch off the optimizing compiler.
      const [build, jars] =
        name === 'pom.xml'
          ? [`${wrapperOr('mvn', 'mvnw', folder)} -q -DskipTests clean package`, 'target']
          : [`${wrapperOr('gradle', 'gradlew', folder)} -q clean bootJar`, 'build/libs'];
      return { build, command: `java -jar ${jars}/*.jar --server.port=${PORT}` };
    },
  },
  {
    title: 'a Django service',
    file: /^manage\.py$/,
    keys(text) {
      const name = /["'](\w+)\.settings/.exec(text)?.[1];
      return name ? { command: `gunicorn ${name}.wsgi --bind 127.0.0.1:${PORT}` } : undefined;
    },
  },
  {
    title: 'a Python service',
    file: /^pyproject\.toml$/,
    keys: (text, _, folder) => serveProject(text, folder, PORT),
  },
  {
    title: 'a Python service',
    file: /^Procfile$/,
    keys(text) {
      const command = /^web:\s*(.*\b(?:python[\d.]*|uvicorn|gunicorn|hypercorn|daphne|waitress-serve|flask)\b.*)/m.exec(
        text,
      )?.[1];
      return command ? { command: command.trim() } : undefined;
    },
  },
  {
    title: 'a Python service',
    file: /^(main|app|api|server|wsgi|asgi)\.py$/,
    keys(text, name, folder) {
      // A module of a package imports its neighbours by the package's name, so it is started from above that.
      let [module, from] = [name.replace(/\.py$/, ''), resolve(folder)];
      for (; existsSync(join(from, '__init__.py')) && dirname(from) !== from; from = dirname(from))
        module = `${basename(from)}.${module}`;
      const command = serveModule(module, text, PORT);
      return command ? { command, from } : undefined;
    },
  },
  {
    title: 'a Go program',
    file: /^main\.go$/,
    keys: () => ({ command: 'go run .' }),
  },
  {
    title: 'a Node service',
    file: /^package\.json$/,
    keys(text, _, folder) {
      const hasScript = (name: string) =>
        new RegExp(`"scripts"\\s*:\\s*\\{(?:[^"}]|"(?:[^"\\\\]|\\\\.)*")*?"${name}"\\s*:`).test(text);
      // Without a script of that name, npm starts server.js.
      if (!hasScript('start') && !existsSync(join(folder, 'server.js'))) return undefined;
      return { ...(hasScript('build') && { build: 'npm run build' }), command: 'npm start' };
    },
  },
];

/** The files of a folder, then those one level down, and so on. */
function* levelsOf(folders: string[], depth = 0): Generator<{ name: string; folder: string }[]> {
  const entries = folders.flatMap((folder) => {
    try {
      return readdirSync(folder, { withFileTypes: true }).map((entry) => ({ entry, name: entry.name, folder }));
    } catch {
      return [];
    }
  });
  yield entries.filter(({ entry }) => entry.isFile());
  const below = entries.filter(({ entry, name }) => entry.isDirectory() && !NOT_SOURCE.test(name));
  if (depth < DEEPEST)
    yield* levelsOf(
      below.map(({ folder, name }) => join(folder, name)),
      depth + 1,
    );
}

/** The nearest service in the scenario's folder, or else in the current one. Its commands run from the scenario's folder. */
export function projectFor(scenarioFolder: string): Project | undefined {
  for (const files of [...levelsOf([scenarioFolder]), ...levelsOf(['.'])]) {
    for (const kind of KINDS) {
      for (const { name, folder } of files.filter((each) => kind.file.test(each.name))) {
        const path = join(folder, name);
        const found = kind.keys(readFileSync(path, 'utf8'), name, folder);
        if (!found) continue;
        const { from = folder, ...keys } = found;
        const way = relative(scenarioFolder, from).replaceAll(sep, '/');
        const lines = Object.entries(keys).map(([key, command]) =>
          stringify(
            { [key]: way ? `cd ${quoted(way)} && ${command}` : command },
            { lineWidth: 0, blockQuote: false },
          ).trim(),
        );
        return { found: `${kind.title} in ${path}`, lines };
      }
    }
  }
  return undefined;
}
