import type { Recording } from '../../model/recording.js';
import type { ServerRecording } from '../../model/server.js';
import type { RunFacts } from '../../model/run-facts.js';
import type { Run } from '../../model/run.js';
import { countIn } from '../../model/warnings.js';
import type { Chosen } from './filter/filter.js';
import type { Abandoned } from './samples/unanswered.js';
import { compareText, groupBy, sum } from '../numbers.js';

export interface RunSources {
  recording: Recording | null;
  server: ServerRecording | null;
  /** Null for a bare result file. */
  facts: RunFacts | null;
  repeat: number;
  chosen?: Chosen | undefined;
  /** Which labels get a timeline as full as the run's. Each costs passes over the samples. */
  isFollowed?: (label: string) => boolean;
}

const mostChecks = 200;

/** Those that failed most come first, so the ones that are folded matter least. */
function mergeChecks(recorded: Recording['checks']): Run['checks'] {
  const merge = (name: string, checks: Run['checks']) => ({
    name,
    passed: sum(checks.map((check) => check.passed)),
    failed: sum(checks.map((check) => check.failed)),
  });
  const checks = groupBy(recorded, (check) => check.name)
    .map((group) => merge(group[0]!.name, group))
    .sort((a, b) => b.failed - a.failed || compareText(a.name, b.name));
  const rest = checks.splice(mostChecks);
  return rest.length === 0 ? checks : [...checks, merge(`(${rest.length} other checks)`, rest)];
}

/** The runner gives each run a file of its own, so a pause in it belongs to the load. It also counts what is abandoned. */
function warningsOfResults({ recording, facts }: RunSources): Run['warnings'] {
  const isCounted = typeof facts?.interrupted === 'number';
  return (recording?.warnings ?? []).filter(
    ({ code }) => !(facts && code === 'appended-runs') && !(isCounted && code === 'work-abandoned'),
  );
}

/** An interrupted iteration stands for one request without a response. It may be among those left out, or in a user's own script have been a pause. */
export function abandonedIn(sources: RunSources): Abandoned {
  const { byTime = 0, byLabel = 0 } = sources.chosen?.leftOut ?? {};
  const interrupted = sources.facts?.interrupted ?? 0;
  const certain = byTime + byLabel > 0 || sources.facts?.load.ownScript ? 0 : interrupted;
  const unrecorded = countIn(warningsOfResults(sources), 'work-abandoned', 'calls-unrecorded');
  return { certain, possible: interrupted - certain + unrecorded };
}

/** What is known of a run before any sample is looked at. It has a recording, or the runner's facts, or both. */
export function givenBy(sources: RunSources) {
  const { recording, server, facts, repeat, chosen } = sources;
  const warnings = [...warningsOfResults(sources), ...(server?.warnings ?? [])];
  return {
    engine: (recording ?? facts!).engine,
    status: facts?.status ?? 'complete',
    problem: facts?.problem ?? null,
    repeat,
    load: facts?.load ?? null,
    ...(chosen && { choice: chosen.choice }),
    checks: mergeChecks(recording?.checks ?? []),
    warnings,
    machine: facts?.machine ?? null,
    versions: facts?.versions ?? {},
  } satisfies Partial<Run>;
}
