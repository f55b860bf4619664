// The command that starts a Python service.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';

type Scripts = { scripts?: Record<string, unknown> };
interface Declared {
  project?: Scripts;
  tool?: { poetry?: Scripts; fastapi?: { entrypoint?: unknown } };
}

const ENTRY_POINT = /^([\w.]+):([\w.]+)$/;
const SERVES = /\b(uvicorn|gunicorn|hypercorn|granian|waitress|run_app|serve_forever|app\.run)\b/;

/** The command that serves the application which a module's source makes, if it makes one. */
export function serveModule(module: string, source: string, port: string): string | undefined {
  const [, variable, framework] = /^(\w+)(?:: *\w+)? *= *(?:\w+\.)?(FastAPI|Starlette|Flask)\(/m.exec(source) ?? [];
  if (!framework) return undefined;
  const app = `${module}:${variable}`;
  return framework === 'Flask' ? `gunicorn ${app} --bind 127.0.0.1:${port}` : `uvicorn ${app} --port ${port}`;
}

function findModule(module: string, folder: string): { source: string; isInSrc: boolean } {
  const files = ['', 'src'].flatMap((root) =>
    ['.py', '/__init__.py'].map((ending) => ({ root, path: join(folder, root, module.replaceAll('.', '/') + ending) })),
  );
  const found = files.find(({ path }) => existsSync(path));
  return { source: found ? readFileSync(found.path, 'utf8') : '', isInSrc: found?.root === 'src' };
}

const fromSrc = (command: string): string =>
  `${command} ${command.startsWith('uvicorn') ? '--app-dir' : '--pythonpath'} src`;

function declaredCommand({ project, tool }: Declared, folder: string, port: string) {
  const [app, appModule] = ENTRY_POINT.exec(String(tool?.fastapi?.entrypoint)) ?? [];
  if (app) {
    const command = `uvicorn ${app} --port ${port}`;
    return { command: findModule(appModule!, folder).isInSrc ? fromSrc(command) : command };
  }
  for (const [name, target] of Object.entries({ ...tool?.poetry?.scripts, ...project?.scripts })) {
    const [, module] = ENTRY_POINT.exec(String(target)) ?? [];
    if (!module || !/^\w[\w.-]*$/.test(name)) continue;
    const { source, isInSrc } = findModule(module, folder);
    // A script that does not read PORT would listen elsewhere, so its application is served directly where that can be.
    const direct = /\bPORT\b/.test(source) ? undefined : serveModule(module, source, port);
    if (direct) return { command: isInSrc ? fromSrc(direct) : direct };
    if (SERVES.test(source)) return { build: 'pip install .', command: name };
  }
  return undefined;
}

/** From a pyproject.toml: FastAPI's `entrypoint`, or the first of its scripts that is a server. */
export function serveProject(
  text: string,
  folder: string,
  port: string,
): { build?: string; command: string } | undefined {
  let declared: Declared;
  try {
    declared = parseToml(text);
  } catch {
    return undefined;
  }
  const keys = declaredCommand(declared, folder, port);
  const manager = ['uv', 'poetry'].find((name) => existsSync(join(folder, `${name}.lock`)));
  if (!keys || !manager) return keys;
  return { build: manager === 'uv' ? 'uv sync' : 'poetry install', command: `${manager} run ${keys.command}` };
}
