// A recorded statement, cut down to what tells it from others.

const QUOTED_NAME = /"(\w+)"|`(\w+)`/g;
const LONGEST_LIST = 12;

/** Each takes out more than the one before. A statement loses only as much as it must. */
const cuts: ((statement: string) => string)[] = [
  (text) => text.replace(/\bAS \w+(?=,| (?:WHERE|ON|FROM|(?:LEFT|INNER|RIGHT|JOIN|ORDER|GROUP|LIMIT)\b))/gi, ''),
  (text) => text.replace(/\bSET (.{20,}?) WHERE\b/i, 'SET … WHERE').replace(/\([^()]*,[^()]*\)/g, '(…)'),
  (text) => text.replace(/\bON .+?(?= (?:LEFT|INNER|RIGHT|JOIN|WHERE|ORDER|GROUP|LIMIT)\b|$)/gi, 'ON …'),
];

/** A list of columns ends at the FROM that is inside the same brackets as its SELECT. */
function dropColumns(text: string): string {
  let [depth, kept, from] = [0, '', 0];
  let open: { depth: number; at: number } | undefined;
  for (const { 0: token, index } of text.matchAll(/[()]|\b(?:SELECT|FROM) /gi)) {
    if (token === '(') depth++;
    else if (token === ')') open = --depth < (open?.depth ?? 0) ? undefined : open;
    else if (/^s/i.test(token)) open ??= { depth, at: index + token.length };
    else if (open?.depth === depth) {
      const columns = text.slice(open.at, index).trim();
      if (columns.length > LONGEST_LIST || columns.includes(','))
        [kept, from] = [`${kept}${text.slice(from, open.at)}… `, index];
      open = undefined;
    }
  }
  return kept + text.slice(from);
}

/** Such as "SELECT … FROM customer WHERE id = ?". The columns that an ORM lists say nothing of what is slow. */
export function shortenStatement(statement: string, mostCharacters = 100): string {
  let text = statement
    .replace(/\s+/g, ' ')
    .replace(/ ?; ?$/, '')
    .replace(QUOTED_NAME, '$1$2')
    .replace(/\b(\w+) AS \1\b/gi, '$1');
  text = dropColumns(text);
  // With one table, its name before each column is no news.
  const [only, other] = text.matchAll(/\b(?:FROM|JOIN) [\w.]+(?: AS)?(?: (\w+)(?= (?:WHERE|ORDER|GROUP|LIMIT)\b))?/gi);
  if (only && !other && !text.startsWith(',', only.index + only[0].length)) {
    const rest = text.slice(only.index + only[0].length).replace(/\b[a-z_]\w*\.(?=[a-z_])/gi, '');
    text = text.slice(0, only.index) + (only[1] ? only[0].split(' ', 2).join(' ') : only[0]) + rest;
  }
  for (const cut of cuts) if (text.length > mostCharacters) text = cut(text).replace(/ +(?=[ ,])/g, '');
  const characters = [...text.trim()];
  return characters.length > mostCharacters ? `${characters.slice(0, mostCharacters - 1).join('')}…` : text.trim();
}
