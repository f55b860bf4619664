import { analyzeBatch, type Batch } from '../analyze/batch/report.js';
import { describeEffect } from '../analyze/bisect-effect.js';
import { findSymptom, placeCommit, searchCommits } from '../analyze/bisect.js';
import { interruption, say } from '../caller.js';
import { ExplainedError } from '../errors.js';
import type { Report } from '../model/report.js';
import type { Bisect } from '../model/source.js';
import { maskOutput } from '../process/log.js';
import { listCommitsSince } from '../run/git/repository.js';
import { commitInWords } from '../text/report/bisect.js';
import { plainLine } from '../text/lines.js';

/** Runs `--against` a commit, and adds rounds until `isSettled`. */
type Compare = (commit: string, isSettled: (report: Report) => boolean) => Promise<Batch>;

const PLACES = {
  before: 'The change came after this commit.',
  after: 'This commit has the change.',
  unclear: 'It is not clear whether this commit has the change.',
};

/** Looks for the commit behind what a batch of `--against` found worse, in the repository of `folder`. */
export async function bisect(first: Batch, folder: string, compare: Compare): Promise<Bisect | undefined> {
  const symptom = findSymptom(analyzeBatch(first));
  if (!symptom) return void say('Nothing was shown to be worse, so there is no commit to look for.');
  const commits = await listCommitsSince(folder, first.against!.commit);
  // Even a clean tree differs from its commit by what git ignores, so that commit is measured too.
  const candidates: Bisect['suspects'] = [
    ...commits.map((each) => ({ ...each, subject: plainLine(maskOutput(each.subject)) })),
    { commit: null, subject: 'Working tree' },
  ];
  const batches = new Map<(typeof candidates)[number] | undefined, Batch>();

  async function measure(candidate: (typeof candidates)[number]) {
    say(`Bisecting: ${commitInWords(candidate)}`);
    try {
      const batch = await compare(candidate.commit!.slice(0, 12), (soFar) => {
        const share = symptom!(soFar);
        return !share || placeCommit(share) !== 'unclear';
      });
      batches.set(candidate, batch);
      const share = symptom!(analyzeBatch(batch));
      say(`    ${share ? PLACES[placeCommit(share)] : 'Skipped: its runs do not show whether it has the change.'}`);
      return share;
    } catch (error) {
      if (!(error instanceof ExplainedError)) throw error;
      if (!interruption().aborted) say(`    Skipped: ${error.message}`);
      return undefined;
    }
  }
  const found = await searchCommits(candidates, measure, () => interruption().aborted);
  const before = batches.get(candidates[candidates.indexOf(found.suspects[0]!) - 1]) ?? first;
  const effect = describeEffect({ first, before, after: batches.get(found.suspects.at(-1)) }, found.share);
  return { ...found, ...(effect !== undefined && { effect }) };
}
