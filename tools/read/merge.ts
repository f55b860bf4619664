import { InputError } from '../errors.js';
import type { RecordedLabel, Recording } from '../model/recording.js';
import type { Warning } from '../model/run.js';
import { Causes, joinCauses } from './collect/causes.js';
import { foldingWarnings, renumber } from './collect/join.js';
import { joinChecks, joinLabels } from './collect/labels.js';
import { addCounts, CustomMetrics } from './collect/metrics.js';
import { addUpUsers } from './collect/users.js';
import { spanOf } from './span.js';
import { spokenDuration } from './time/spoken.js';

function timingWarnings(recordings: Recording[]): Warning[] {
  const spans = recordings.map(spanOf);
  const gapMs = Math.max(...spans.map(({ startMs }) => startMs)) - Math.min(...spans.map(({ endMs }) => endMs));
  if (gapMs <= 0) return [];
  const message =
    `The merged files do not overlap in time: one starts ${spokenDuration(gapMs)} after another has ended. They may be ` +
    "separate runs, or the generators' clocks may differ. Percentiles and counts hold, but rates and charts mislead. " +
    'To compare runs, leave out --merge.';
  return [{ code: 'merge-no-overlap', message }];
}

function mergeCauses(recordings: Recording[]) {
  const tables = recordings.map(() => new Causes());
  const ownIds = recordings.map(({ causes }, index) => causes.map((text) => tables[index]!.idOf(text)));
  const joined = joinCauses(tables.map(({ data }) => data));
  return { ...joined, idsOf: ownIds.map((ids, index) => Uint16Array.from(ids, (id) => joined.idsOf[index]![id]!)) };
}

/** Makes one run of the recordings of several load generators. They are left as they were. */
export function mergeRecordings(recordings: Recording[]): Recording {
  const [first] = recordings;
  if (!first) throw new InputError('--merge needs result files. Name one for each load generator.');
  if (recordings.some(({ engine }) => engine !== first.engine)) {
    throw new InputError(
      '--merge cannot join k6 and JMeter files, which time requests differently. Leave it out to compare them.',
    );
  }
  const labels = joinLabels(
    recordings.map((recording) => ({
      stage: 0,
      entries: recording.labels.map((label, id) => {
        return {
          ...label,
          id,
          samples: 0,
          firstMs: id,
          receivedBytes: label.receivedBytes ?? NaN,
          sentBytes: label.sentBytes ?? NaN,
        };
      }),
    })),
  );
  const checks = joinChecks(
    recordings.map((recording) => ({
      stage: 0,
      entries: recording.checks.map((check, id) => ({ ...check, id, kind: '' })),
    })),
  );
  const causes = mergeCauses(recordings);
  const metrics = new CustomMetrics();
  for (const { name, type, seconds } of recordings.flatMap(({ customMetrics }) => customMetrics)) {
    metrics.absorb({ series: new Map([[name, seconds]]), types: new Map([[name, type]]), firstOmitted: null });
  }
  const blocks = recordings.flatMap((recording, index) => {
    const copies = recording.blocks.map((block) => ({
      ...block,
      label: block.label.slice(),
      cause: block.cause.slice(),
    }));
    renumber(copies, labels.idsOf[index]!, causes.idsOf[index]!);
    return copies;
  });
  const folded = {
    labels: labels.stage > 0,
    causes: causes.stage > 0,
    checks: checks.stage > 0,
    metrics: metrics.firstOmitted !== null,
  };
  const ofFiles = recordings.flatMap(({ warnings }, index) =>
    warnings.map((warning) => ({ ...warning, message: `File ${index + 1} of the merge: ${warning.message}` })),
  );
  return {
    engine: first.engine,
    blocks,
    labels: labels.entries.map(({ name, kind, receivedBytes, sentBytes }) => ({
      name,
      kind: kind as RecordedLabel['kind'],
      receivedBytes: Number.isNaN(receivedBytes) ? null : receivedBytes,
      sentBytes: Number.isNaN(sentBytes) ? null : sentBytes,
    })),
    causes: causes.texts,
    hasConnectTimes: recordings.every(({ hasConnectTimes }) => hasConnectTimes),
    timeResolutionMs: Math.max(...recordings.map(({ timeResolutionMs }) => timeResolutionMs)),
    users: addUpUsers(recordings.map(({ users }) => users)),
    dropped: first.dropped && addCounts(recordings.flatMap(({ dropped }) => dropped ?? [])),
    checks: checks.entries.map(({ name, passed, failed }) => ({ name, passed, failed })),
    customMetrics: metrics.list(),
    loadModel: recordings.every(({ loadModel }) => loadModel === first.loadModel) ? first.loadModel : null,
    warnings: [...ofFiles, ...foldingWarnings(folded), ...timingWarnings(recordings)],
  };
}
