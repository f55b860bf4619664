import type { Recording } from '../../model/recording.js';
import type { Draft } from './draft.js';
import { abandonedWarnings } from './abandoned.js';
import { appendedRunWarnings } from './appended.js';
import { settleBlankRows } from './cut-offs.js';
import { markFailedSteps } from './failed-steps.js';
import { loadModelOf } from './load-model.js';
import { omissionWarnings } from './omissions.js';
import { otherTrafficWarnings } from './other-traffic.js';
import { requireRequests } from './requests.js';
import { markResent } from './resent.js';
import { markSubResults } from './sub-results.js';

/** Settles what only the whole file can tell. No step depends on the order of the samples. */
export function review(draft: Draft, name: string, isGzipCut: boolean): Recording {
  const { recording, badRecords } = draft;
  settleBlankRows(draft);
  const ofRequests = requireRequests(draft, name, isGzipCut);
  markSubResults(draft);
  const ofResent = markResent(draft);
  markFailedSteps(draft);
  const threads = draft.userGroups.reduce((sum, { highestThread }) => sum + highestThread, 0);
  if (threads > 0) recording.threads = threads;
  recording.loadModel = loadModelOf(draft);
  recording.warnings.unshift(
    ...badRecords.warnings('The result file', isGzipCut),
    ...ofRequests,
    ...ofResent,
    ...appendedRunWarnings(draft),
    ...omissionWarnings(draft),
    ...abandonedWarnings(draft, isGzipCut),
    ...otherTrafficWarnings(draft),
  );
  return recording;
}
