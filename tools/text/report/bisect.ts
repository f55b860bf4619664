import { list, percent } from '../words.js';

const MOST_LISTED = 5;

interface Suspect {
  commit: string | null;
  subject: string;
  isStart?: true | undefined;
}

interface Found {
  suspects: Suspect[];
  share: number;
  effect?: string | undefined;
}

export const commitInWords = ({ commit, subject }: Suspect): string =>
  commit === null ? 'what is not committed' : `${commit.slice(0, 7)} "${subject}"`;

function blame(suspects: Suspect[], ref: string): string {
  const [first, ...others] = suspects as [Suspect, ...Suspect[]];
  if (others.length > 0) {
    const all = suspects.map(commitInWords);
    const which = all.length > MOST_LISTED ? `the ${all.length} from ${all[0]} to ${all.at(-1)}` : list(all, Infinity);
    return `One of these made it worse: ${which}.`;
  }
  if (first.commit === null) return 'No commit made it worse: the change is in what is not committed.';
  return first.isStart
    ? `It was already worse at ${commitInWords(first)}, where this branch left ${ref}, which has since got better.`
    : `Commit ${commitInWords(first)} made it worse.`;
}

/** A verdict without its "Yes." or "No.". */
export const withoutAnswer = (verdict: string): string => verdict.replace(/^(Yes|No)\. /, '');

/** What opens the verdict after --bisect. */
export function bisectInWords({ suspects, share, effect }: Found, ref: string): string {
  return [
    blame(suspects, ref),
    share < 0.5 && `That is only about ${percent(share)} of the change; other commits add the rest.`,
    effect,
    effect !== undefined && `The rest is about all changes since ${ref}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
