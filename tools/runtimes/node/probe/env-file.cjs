// Node ignores the NODE_OPTIONS of an --env-file when the environment has that variable, as it does for the probe.
const { existsSync, readFileSync } = require('node:fs');
const { parseEnv } = require('node:util');
const { appendReading } = require('./output.cjs');

const FLAG = /^--env-file(?:-if-exists)?(?:=(.*))?$/s;

/** @returns {Record<string, string | undefined>} */
function variablesOfFiles() {
  const { execArgv } = process;
  const files = execArgv.flatMap((word, index) => {
    const flag = FLAG.exec(word);
    return (flag && (flag[1] ?? execArgv[index + 1])) ?? [];
  });
  return Object.assign({}, ...files.filter(existsSync).map((file) => parseEnv(readFileSync(file, 'utf8'))));
}

/**
 * Replaces this process, before any of the service's code has run, with one that has both options.
 * @param {string} option The probe's.
 * @param {string} readingsFile
 */
function applyEnvFiles(option, readingsFile) {
  const fromFiles = variablesOfFiles();
  if (!fromFiles.NODE_OPTIONS) return;

  const execve = Reflect.get(process, 'execve');
  // A channel to the parent, or a socket from it, would be closed.
  if (execve && process.platform !== 'win32' && !process.send && !process.env.LISTEN_FDS) {
    // The new process reads the files again, and some variables would act sooner from the environment.
    const env = Object.fromEntries(Object.entries(process.env).filter(([name, value]) => fromFiles[name] !== value));
    const args = [process.argv0, ...process.execArgv, '--', ...process.argv.slice(1)];
    execve(process.execPath, args, { ...env, NODE_OPTIONS: `${option} ${fromFiles.NODE_OPTIONS}` });
  }
  appendReading(readingsFile, {
    problem: "With the probe, Node ignores the NODE_OPTIONS of --env-file. Set them in the scenario's `env`.",
    interferes: true,
  });
}

module.exports = { applyEnvFiles };
