import { list } from '../words.js';

const MOST_LISTED = 3;

interface Suspect {
  commit: string | null;
  subject: string;
  isStart?: true | undefined;
}

export const commitInWords = ({ commit, subject }: Suspect): string =>
  commit === null ? 'what is not committed' : `${commit.slice(0, 7)} "${subject}"`;

/** What opens the verdict after --bisect. */
export function commitsInWords({ suspects, against }: { suspects: Suspect[]; against: string }): string {
  const [first, ...others] = suspects as [Suspect, ...Suspect[]];
  if (others.length > 0) {
    const all = suspects.map(commitInWords);
    const which = all.length > MOST_LISTED ? `the ${all.length} from ${all[0]} to ${all.at(-1)}` : list(all);
    return `One of these made it worse: ${which}`;
  }
  if (first.commit === null) return 'No commit made it worse: the change is in what is not committed';
  return first.isStart
    ? `It was already worse at ${commitInWords(first)}, where this branch left ${against}, which has since got better`
    : `Commit ${commitInWords(first)} made it worse`;
}
