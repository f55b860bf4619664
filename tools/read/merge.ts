import { InputError } from '../errors.js';
import { engines } from '../model/engines.js';
import type { Recording } from '../model/recording.js';
import type { SourceWarning } from '../model/warnings.js';
import { describeSeconds } from '../text/durations.js';
import { Causes } from './collect/causes.js';
import { joinNotes } from './collect/chooser.js';
import { markedKind, noReplies } from './collect/labels.js';
import { joinContents, type Contents } from './collect/join.js';
import { CustomMetrics } from './collect/metrics.js';
import { addUpUsers } from './collect/users.js';
import { spanOf } from './span.js';

function timingWarnings(recordings: Recording[]): SourceWarning[] {
  const spans = recordings.map(spanOf);
  const gapMs = Math.max(...spans.map(({ startMs }) => startMs)) - Math.min(...spans.map(({ endMs }) => endMs));
  if (gapMs <= 0) return [];
  const message =
    `The merged files do not overlap in time: one starts ${describeSeconds(gapMs / 1000)} after another has ended. They may be ` +
    "separate runs, or the generators' clocks may differ. Percentiles and counts hold, but rates and charts mislead. " +
    'To compare runs, leave out --merge.';
  return [{ code: 'merge-no-overlap', message }];
}

/** A copy of the columns that joining changes, and the names as tables. */
function contentsOf(recording: Recording): Contents {
  const { blocks, labels, causes, failureKinds, checks, dropped, customMetrics } = recording;
  const table = new Causes();
  const fillings = causes.map((text, id) => table.data.fillings[table.idOf(text, failureKinds[id]!)]!);
  const metrics = new CustomMetrics();
  for (const { name, type, seconds } of customMetrics) {
    metrics.types.set(name, type);
    for (const [second, tally] of seconds) metrics.add(name, second, tally);
  }
  const labelEntries = labels.map(({ name, kind, receivedBytes, sentBytes, replies = noReplies(), ...marks }, id) => {
    return {
      id,
      name,
      kind: markedKind(kind, marks),
      samples: 0,
      firstMs: id,
      receivedBytes: receivedBytes ?? NaN,
      sentBytes: sentBytes ?? NaN,
      replies,
    };
  });
  return {
    blocks: blocks.map((block) => ({ ...block, label: block.label.slice(), cause: block.cause.slice() })),
    labels: { stage: 0, entries: labelEntries },
    causes: { ...table.data, fillings },
    checks: { stage: 0, entries: checks.map((check, id) => ({ ...check, id, kind: '' })) },
    dropped: dropped ?? new Map(),
    metrics,
  };
}

/** Makes one run of the recordings of several load generators. They are left as they were. */
export function mergeRecordings(recordings: Recording[]): Recording {
  const [first] = recordings;
  if (!first) throw new InputError('--merge needs result files. Name one for each load generator.');
  const other = recordings.find(({ engine }) => engine !== first.engine);
  if (other) {
    throw new InputError(
      `--merge cannot join ${engines[first.engine].title} and ${engines[other.engine].title} files, which time ` +
        'requests differently. Leave it out to compare them.',
    );
  }
  const { contents } = joinContents(recordings.map(contentsOf), first.engine);
  const ofFiles = recordings.flatMap(({ warnings }, index) =>
    warnings.map((warning) => ({ ...warning, message: `File ${index + 1} of the merge: ${warning.message}` })),
  );
  const notes = recordings.flatMap(({ choiceNotes }) => choiceNotes ?? []);
  return {
    ...contents,
    ...(notes.length > 0 && { choiceNotes: joinNotes(notes) }),
    hasConnectTimes: recordings.every(({ hasConnectTimes }) => hasConnectTimes),
    timeResolutionMs: Math.max(...recordings.map(({ timeResolutionMs }) => timeResolutionMs)),
    users: addUpUsers(recordings.map(({ users }) => users)),
    loadModel: recordings.every(({ loadModel }) => loadModel === first.loadModel) ? first.loadModel : null,
    warnings: [...ofFiles, ...contents.warnings, ...timingWarnings(recordings)],
  };
}
