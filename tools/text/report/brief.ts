// Ways to say less, none of which cuts a sentence of ours.

const splitWords = (text: string) => text.split(/\s+/).filter(Boolean);

export const countWords = (text: string): number => splitWords(text).length;

/** The whole sentences at its start that have no more words than this together. */
export function firstSentences(text: string, mostWords: number): string {
  const sentences = text.split(/(?<=\.)\s+(?=[A-Z"])/);
  const count = sentences.findLastIndex((_, last) => countWords(sentences.slice(0, last + 1).join(' ')) <= mostWords);
  return sentences.slice(0, count + 1).join(' ');
}

/** The start of a text from outside, such as an error or a commit's subject. */
export function clip(text: string, mostWords: number): string {
  const words = splitWords(text);
  return words.length > mostWords ? `${words.slice(0, mostWords).join(' ')}…` : text;
}

/** A long name keeps the words that the fewest of its `siblings` have, so that it stays apart from them. */
export function shortenName(name: string, mostWords: number, siblings: readonly string[] = []): string {
  const words = splitWords(name);
  if (words.length <= mostWords) return name;
  const others = siblings.map((sibling) => new Set(splitWords(sibling)));
  const shared = words.map((word) => others.filter((other) => other.has(word)).length);
  const kept = new Set([...words.keys()].sort((a, b) => shared[a]! - shared[b]!).slice(0, mostWords));
  return words
    .map((word, index) => (kept.has(index) ? word : '…'))
    .join(' ')
    .replace(/ ?…(?: …)*/g, '…')
    .replace(/^… /, '…');
}
