import type { CallRecording } from '../model/calls.js';
import { namedIn } from '../model/labels.js';
import type { Label, Run } from '../model/run.js';
import type { StackRecording } from '../model/stacks.js';
import { recordsFailures } from '../model/warnings.js';
import { runWarningsOf } from './warnings/list.js';
import { explainRun } from './explain/explain.js';
import { findEpisodes } from './measure/episodes/episodes.js';
import { measureGenerator, measureMachineUse } from './measure/generator.js';
import { withReplies } from './measure/samples/errors.js';
import { findBursts } from './measure/samples/gaps.js';
import { measureSamples } from './measure/samples/measure.js';
import { withUntimed } from './measure/samples/untimed.js';
import { measureServer } from './measure/server.js';
import { abandonedIn, givenBy, type RunSources } from './measure/sources.js';
import { measureSpike, buildSummary } from './measure/summary.js';
import { emptyTimeline, buildTimeline, withFullTimelines } from './measure/timeline.js';

type Evidence = Pick<Run, 'exceptions'> & { stacks?: StackRecording | null; calls?: CallRecording | null };

function runWithoutRequests(sources: RunSources): Run {
  const given = givenBy(sources);
  return {
    ...given,
    status: given.status === 'complete' ? 'failed' : given.status,
    problem: given.problem ?? 'The run recorded no request.',
    startedAt: null,
    summary: buildSummary(sources),
    timeline: emptyTimeline(),
    labels: [],
    errors: [],
    distribution: [],
    jmeterSummary: null,
    bursts: [],
    spike: null,
    diagnoses: [],
  };
}

/** Everything the report says of one run. The order of the samples makes no difference. */
export function analyzeRun(sources: RunSources & Evidence): Run {
  const { recording, facts } = sources;
  const load = facts?.load ?? null;
  const measured = recording && measureSamples(recording, load, abandonedIn(sources));
  if (!measured) return runWithoutRequests(sources);

  // What the client saw.
  const { clock, traffic, errors, unloadedMs } = measured;
  const { buckets } = traffic;
  const timeline = buildTimeline(recording, buckets, clock, load);
  const summary = buildSummary(sources, measured, timeline);
  const bursts = load?.journeys?.laterUses
    ? []
    : findBursts(measured.arrivals, clock, load, (summary.journeys ?? summary.requests) + (summary.dropped ?? 0));
  const model = load?.model ?? recording.loadModel;
  const { episodes, isLatencySteady } = findEpisodes(measured, timeline, model);
  const client = { summary, timeline, bursts, errors, episodes, isLatencySteady, buckets, model, unloadedMs };

  // What the server and the load generator's machine did meanwhile, and what follows from all three.
  const figures = measureServer(sources, buckets, clock);
  const machine = measureMachineUse(facts, clock);
  const hasProbeProblem = sources.server?.warnings.some(({ code }) => code === 'probe-problem');
  const { times, ...explained } = explainRun({ ...client, machine, hasProbeProblem, ...figures }, measured, sources);
  const { labels, ...urls } = withFullTimelines(measured, sources.isFollowed);
  const withTime = (label: Label): Label => {
    const time = label.kind === 'request' && times.get(label.name);
    return time ? { ...label, time } : label;
  };
  const timed: Run = {
    ...givenBy(sources),
    startedAt: new Date(clock.originMs).toISOString(),
    summary,
    labels: labels.map(withTime),
    ...urls,
    errors: withReplies(errors, facts?.replies ?? []),
    timeline,
    distribution: measured.distribution,
    ...(figures.server && { server: figures.server }),
    ...(machine && { generator: measureGenerator(machine, figures.serverCores, clock) }),
    jmeterSummary: measured.jmeterSummary,
    bursts,
    spike: measureSpike(measured, timeline),
    ...explained,
    ...(sources.exceptions?.length && { exceptions: sources.exceptions }),
    episodes,
  };
  const run = withUntimed(timed, measured.untimedRows);

  // How far to trust it.
  const warnings = runWarningsOf({ run, recording, measured, model, calls: sources.calls ?? null });
  // With no record of failures, 100% would be a claim that the file does not make.
  if (!recordsFailures(run)) for (const counts of [summary, ...namedIn(run)]) counts.successRate = null;
  return { ...run, warnings };
}
