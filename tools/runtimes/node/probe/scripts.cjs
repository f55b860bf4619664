// The files that the service runs: whose they are, their text, and the sources that they were compiled from.
const { existsSync, readFileSync, realpathSync } = require('node:fs');
const { SourceMap } = require('node:module');
const { basename, dirname, isAbsolute, join, relative, sep } = require('node:path');
const { fileURLToPath, pathToFileURL } = require('node:url');

const MOST_SCRIPTS = 5000;
const PACKAGE_FOLDER = /[\\/](node_modules|\.yarn)[\\/]|[\\/]\.pnp\.[\w.]+$/;
const TYPESCRIPT = /\.([cm]?ts|tsx)$/;
const START_OF_FUNCTION = /^([(<]|async\b|[\w$]+\s*=>)/;

/**
 * @typedef {{ file: string | null, line: number | null, own: boolean }} Place
 * @typedef {(url: string) => Promise<import('node:module').SourceMapPayload | null | undefined>} MapOf
 *   What a loader that compiles in memory has left with Node: null for nothing, undefined while the thread is stuck.
 */

/**
 * The nearest first.
 * @param {string} path
 * @returns {string[]}
 */
const listAncestors = (path) => (dirname(path) === path ? [] : [dirname(path), ...listAncestors(dirname(path))]);

/** @param {string} path */
const realPath = (path) => (existsSync(path) ? realpathSync(path) : path);

/**
 * @param {string} folder
 * @param {string} path
 */
function isWithin(folder, path) {
  const rest = relative(folder, path);
  return !isAbsolute(rest) && !rest.startsWith(`..${sep}`);
}

/**
 * The project, and the package of a main script that lies outside it.
 * @param {{ project: string, main?: string }} folders
 */
function findRoots({ project, main }) {
  const [root, script] = [realPath(project), realPath(main ?? '')];
  if (!isAbsolute(script) || isWithin(root, script) || PACKAGE_FOLDER.test(script)) return [root];
  const ownPackage = listAncestors(join(script, '_')).find((folder) => existsSync(join(folder, 'package.json')));
  return [root, ownPackage ?? dirname(script)];
}

class Script {
  /** @type {string[] | undefined} */
  #lines;
  /** @type {{ map: SourceMap, base: URL } | null | undefined} */
  #compiled;
  /** @type {Map<string, string>} */
  #sources = new Map();
  /** @type {SourceMap | null | undefined} Where what runs was compiled from this file, and is on no disk. */
  inMemory;

  /**
   * @param {string} name A path, or the name of one of Node's modules.
   * @param {Scripts} scripts
   */
  constructor(name, scripts) {
    this.name = name;
    this.scripts = scripts;
    this.isProbe = name.startsWith(__dirname + sep);
    this.isTypeScript = TYPESCRIPT.test(name);
    this.own = isAbsolute(name) && !this.isProbe && scripts.describe(name).own;
  }

  get lines() {
    this.#lines ??= isAbsolute(this.name) && existsSync(this.name) ? readFileSync(this.name, 'utf8').split('\n') : [];
    return this.#lines;
  }

  /**
   * The line of this file that holds a position of the code that runs.
   * @param {number} line
   * @param {number} column
   */
  lineInFile(line, column) {
    const entry = this.inMemory?.findEntry(line, column);
    return entry && 'originalLine' in entry ? entry.originalLine : line;
  }

  /**
   * The same for a whole line, as a profile gives no column. A loader may compile many lines into one.
   * @param {number} line
   */
  wholeLineInFile(line) {
    if (!this.inMemory) return line;
    let found;
    for (let column = Number.MAX_SAFE_INTEGER; column >= 0;) {
      const entry = this.inMemory.findEntry(line, column);
      if (!('originalLine' in entry) || entry.generatedLine !== line) break;
      if (entry.originalLine !== (found ??= entry.originalLine)) return undefined;
      column = entry.generatedColumn - 1;
    }
    return found;
  }

  /**
   * A place in a function as its author knows it. Positions count from 0, and the result from 1.
   * @param {{ lineNumber: number, columnNumber: number }} declaration
   * @param {number} [reached] The line, if it is known.
   * @param {number} [reachedColumn]
   * @returns {Place}
   */
  place({ lineNumber, columnNumber }, reached, reachedColumn) {
    if (!isAbsolute(this.name))
      return { file: this.name.startsWith('node:') ? this.name : null, line: null, own: false };
    const place = { ...this.scripts.describe(this.name), line: null };
    if (!this.own) return place;
    const placed = { ...place, line: reached === undefined ? null : reached + 1 };
    if (this.inMemory) return placed;

    if (this.#compiled === undefined) this.#compiled = this.#readSourceMap();
    if (this.#compiled) {
      const line = reached ?? lineNumber;
      const column = reachedColumn ?? (line === lineNumber ? columnNumber : this.lines[line]?.search(/\S/));
      const entry = this.#compiled.map.findEntry(line, column ?? 0);
      if ('originalSource' in entry && entry.originalSource) {
        const source = new URL(entry.originalSource, this.#compiled.base);
        const path = source.protocol === 'file:' ? fileURLToPath(source) : source.pathname;
        return {
          ...this.scripts.describe(this.#findSource(path)),
          line: reached === undefined ? null : entry.originalLine + 1,
        };
      }
    }
    const isTopLevel = lineNumber === 0 && columnNumber === 0;
    if (this.isTypeScript && !START_OF_FUNCTION.test(this.lines[lineNumber]?.slice(columnNumber) ?? '')) {
      if (!isTopLevel) this.scripts.warn('TypeScript is compiled in memory. Add --enable-source-maps to NODE_OPTIONS.');
      return place;
    }
    return placed;
  }

  /**
   * A bundler's URL, or a build on another machine, gives a path that is right only in its end.
   * @param {string} path
   */
  #findSource(path) {
    if (PACKAGE_FOLDER.test(path) || this.scripts.describe(path).own) return path;
    const parts = path.split(/[\\/]/);
    const folders = listAncestors(this.name);
    const candidates = parts.flatMap((_, skipped) => folders.map((folder) => join(folder, ...parts.slice(skipped))));
    const isOwn = (/** @type {string} */ file) => this.scripts.describe(file).own && existsSync(file);
    if (!this.#sources.has(path)) {
      this.#sources.set(path, candidates.find(isOwn) ?? join(dirname(this.name), basename(path)));
    }
    return this.#sources.get(path) ?? path;
  }

  #readSourceMap() {
    const link = this.lines.findLast((line) => line.startsWith('//# sourceMappingURL='))?.replace(/^.*?=/, '');
    const file = pathToFileURL(this.name);
    try {
      const url = new URL(link?.trim() ?? `${file}.map`, file);
      const isInline = url.protocol === 'data:';
      const json = isInline ? Buffer.from(url.pathname.replace(/^.*?,/, ''), 'base64') : readFileSync(url);
      const payload = JSON.parse(json.toString());
      const root = payload.sourceRoot ? payload.sourceRoot.replace(/\/?$/, '/') : '.';
      return { map: new SourceMap(payload), base: new URL(root, isInline ? file : url) };
    } catch {
      // With no map, or a broken one, the lines are those of the file that runs.
      return null;
    }
  }
}

class Scripts {
  /** @type {Map<string, Script>} */
  #known = new Map();
  #roots;
  #onProblem;
  #hasWarned = false;

  /**
   * @param {{ project: string, main?: string }} folders
   * @param {(why: string) => void} onProblem
   */
  constructor(folders, onProblem) {
    this.#roots = findRoots(folders);
    this.#onProblem = onProblem;
  }

  /**
   * @param {string} url
   * @returns {Script}
   */
  at(url) {
    const known = this.#known.get(url);
    if (known) return known;
    if (this.#known.size > MOST_SCRIPTS) this.#known.clear();
    const script = url.startsWith('file:///') ? this.at(fileURLToPath(url)) : new Script(url, this);
    this.#known.set(url, script);
    return script;
  }

  /**
   * Asks for the map of each TypeScript file among these, until it has an answer.
   * @param {string[]} urls
   * @param {MapOf} mapOf
   */
  async learn(urls, mapOf) {
    for (const url of new Set(urls)) {
      const script = this.at(url);
      if (!script.own || !script.isTypeScript || script.inMemory !== undefined) continue;
      const payload = await mapOf(url);
      if (payload === undefined) return;
      script.inMemory = payload && new SourceMap(payload);
    }
  }

  /** @param {string} path */
  describe(path) {
    const root = this.#roots.find((folder) => isWithin(folder, path));
    const inside = root && relative(root, path);
    const own = inside !== undefined && !PACKAGE_FOLDER.test(sep + inside);
    return { file: own ? inside.replaceAll(sep, '/') : basename(path), own };
  }

  /** @param {string} why */
  warn(why) {
    if (!this.#hasWarned) this.#onProblem(why);
    this.#hasWarned = true;
  }
}

exports.Script = Script;
exports.Scripts = Scripts;
