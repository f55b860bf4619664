import { parseFold, parsePattern, quotedChoice, type RunChoice } from '../../model/choice.js';
import type { ChoiceNotes } from '../../model/recording.js';
import { BLANK, keptName } from './labels.js';

const LISTED_NAMES = 20;

/** What a file says of a sample, besides its label. */
export interface Traits {
  method?: string | undefined;
  /** Its value of the tag that `by` names. */
  tag?: string | undefined;
  isRepeat?: boolean | undefined;
}

export function joinNotes(all: ChoiceNotes[]): ChoiceNotes {
  const union = (key: keyof ChoiceNotes) => [...new Set(all.flatMap((notes) => notes[key]))].sort();
  return { matched: union('matched'), leftOutNames: union('leftOutNames').slice(0, LISTED_NAMES) };
}

/** Applies `include`, `exclude`, `fold` and `by` to each label as it is first met, and so before any limit on labels. */
export class LabelChooser {
  notes: ChoiceNotes = { matched: [], leftOutNames: [] };
  readonly by: string | undefined;
  readonly firstSteps: string[];
  private readonly patterns: Record<'include' | 'exclude', { quoted: string; pattern: RegExp }[]>;
  private readonly folds: { quoted: string; pattern: RegExp; name: string }[];

  /** Undefined for a choice that leaves the labels alone. */
  static of(choice: RunChoice = {}): LabelChooser | undefined {
    return (choice.include ?? choice.exclude ?? choice.fold ?? choice.by) ? new LabelChooser(choice) : undefined;
  }

  private constructor(choice: RunChoice) {
    const patternsOf = (key: 'include' | 'exclude') =>
      (choice[key] ?? []).map((text) => ({ quoted: quotedChoice(key, text), pattern: parsePattern(text) }));
    this.by = choice.by;
    this.firstSteps = choice.firstSteps ?? [];
    this.patterns = { include: patternsOf('include'), exclude: patternsOf('exclude') };
    this.folds = (choice.fold ?? []).map((text) => ({ quoted: quotedChoice('fold', text), ...parseFold(text) }));
  }

  /** `alias` is one more name by which a pattern may know it. */
  choose(label: string, kind: string, { method, tag }: Traits, alias = label): { name: string; isLeftOut: boolean } {
    // A cut-off transaction is told by its name.
    const keepsName = kind === 'transaction' || kind === 'cut-off' || kind === BLANK;
    if (this.by && tag) this.noteMatch(quotedChoice('by', this.by));
    const grouped = this.by && !keepsName ? keptName(tag || `(no ${this.by})`) : label;
    const name = this.folded(grouped);
    const names = [label, grouped, name, alias, ...(method ? [`${method} ${label}`, `${method} ${name}`] : [])];
    const isIncluded = this.matches('include', names) || this.patterns.include.length === 0;
    if (!this.matches('exclude', names) && isIncluded) return { name, isLeftOut: false };
    return { name: keepsName ? name : '', isLeftOut: true };
  }

  noteLeftOut(label: string): void {
    const { leftOutNames } = this.notes;
    if (leftOutNames.length === LISTED_NAMES && label >= leftOutNames.at(-1)!) return;
    this.notes = joinNotes([this.notes, { matched: [], leftOutNames: [label] }]);
  }

  private matches(key: 'include' | 'exclude', names: string[]): boolean {
    const found = this.patterns[key].filter(({ pattern }) => names.some((name) => pattern.test(name)));
    for (const { quoted } of found) this.noteMatch(quoted);
    return found.length > 0;
  }

  private folded(label: string): string {
    for (const { quoted, pattern, name } of this.folds) {
      const groups = pattern.exec(label);
      if (!groups) continue;
      this.noteMatch(quoted);
      return keptName(name.replace(/\$([1-9])/g, (_, group: string) => groups[Number(group)] ?? '')) || label;
    }
    return label;
  }

  private noteMatch(quoted: string): void {
    if (!this.notes.matched.includes(quoted)) this.notes.matched.push(quoted);
  }
}
