// What V8's profile leaves out, read from the code's text. Lines count from 0.
const LONGEST_FUNCTION_LINES = 500;
const LOCK_WITHIN_LINES = 4;
const LONGEST_IMPORT = 300;
const PACKAGE = /.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\//;
const IMPORT = /^\s*(?:import|const|let|var)\s(.+?)(?:\sfrom|=\s*require\()\s*['"]([^'"]+)['"]/;

/**
 * The lines of a function that match. Its end is told by the indentation.
 * @param {string[]} lines
 * @param {number} declaredAt
 * @param {RegExp} pattern
 */
function findInFunction(lines, declaredAt, pattern) {
  const indentation = lines[declaredAt]?.search(/\S/) ?? 0;
  const found = [];
  for (const [offset, text] of lines.slice(declaredAt, declaredAt + LONGEST_FUNCTION_LINES).entries()) {
    if (offset > 0 && /^\s*[^\s){]/.test(text) && text.search(/\S/) <= indentation) break;
    if (pattern.test(text) && !/^\s*(\/\/|\/?\*)/.test(text)) found.push(declaredAt + offset);
  }
  return found;
}

/**
 * @param {string[]} lines
 * @param {number} declaredAt
 * @param {string[]} names Of the callee.
 */
function linesThatCall(lines, declaredAt, names) {
  if (names.length === 0) return [];
  const call = new RegExp(`(?<![\\w$])(${names.join('|').replaceAll('$', '\\$')})(\\.[\\w$]+)*\\s*\\(`);
  return findInFunction(lines, declaredAt, call);
}

/**
 * Those that may return a query without awaiting it.
 * @param {string[]} lines
 * @param {number} declaredAt
 */
const linesThatReturn = (lines, declaredAt) =>
  findInFunction(lines, declaredAt, /\breturn (?!await\b|new\b|null\b|undefined\b|true\b|false\b)[a-z_$]/i);

/**
 * The names under which a file imports the package that `url` lies in.
 * @param {string[]} lines
 * @param {string} url
 */
function namesImportedFrom(lines, url) {
  const name = PACKAGE.exec(url.replaceAll('\\', '/'))?.[1];
  if (!name) return [];
  return lines.flatMap((line) => {
    const [, bound = '', from = ''] = (line.length < LONGEST_IMPORT && IMPORT.exec(line)) || [];
    return from === name || from.startsWith(`${name}/`) ? (bound.match(/[\w$]+/g) ?? []) : [];
  });
}

/**
 * Atomics.wait has no frame. Beside an atomic exchange it takes a lock, and otherwise with a time limit it is a sleep.
 * @param {string[]} lines
 * @param {number} line
 * @returns {'lock' | 'sleep' | 'wait' | undefined}
 */
function atomicsWaitAt(lines, line) {
  if (!lines[line]?.includes('Atomics.wait(')) return undefined;
  const nearby = lines.slice(Math.max(0, line - LOCK_WITHIN_LINES), line + LOCK_WITHIN_LINES).join('');
  if (/Atomics\.(compareExchange|exchange)\(/.test(nearby)) return 'lock';

  const statement = lines.slice(line, line + 6).join('');
  let [depth, commas] = [0, 0];
  for (const character of statement.slice(statement.indexOf('Atomics.wait(')).replace(/,\s*\)/g, ')')) {
    if ('([{'.includes(character)) depth++;
    if (')]}'.includes(character) && --depth === 0) break;
    if (character === ',' && depth === 1) commas++;
  }
  return commas === 3 ? 'sleep' : 'wait';
}

module.exports = { atomicsWaitAt, linesThatCall, linesThatReturn, namesImportedFrom };
