import type { Source } from '../../model/source.js';

export const shortCommit = (commit: string): string => commit.slice(0, 7);

export function describeSource({ commit, branch, hasChanges }: Source): string {
  return `${shortCommit(commit)}${hasChanges ? ' with changes' : ''}${branch ? ` on ${branch}` : ''}`;
}

/** A stored report can hold any text, so only a plain web address becomes a link. */
export function linkToLine(source: Source | undefined, { file, line }: { file: string | null; line: number | null }) {
  const address = source?.links?.find((link) => link.file === file)?.address;
  return address && /^https:\/\/[\w.:-]+\/[\w./%~+-]+$/.test(address)
    ? `${address}${line ? `#L${line}` : ''}`
    : undefined;
}
