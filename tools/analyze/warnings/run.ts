import { engines } from '../../model/engines.js';
import { limits } from '../../model/limits.js';
import type { Generator } from '../../model/run.js';
import type { WarningRule } from '../../model/warnings.js';
import { counted, list, number, percent, rate, verb } from '../../text/words.js';
import type { RunEvidence } from './evidence.js';
import { mostCustomMetrics } from '../measure/timeline.js';
import { loweredLoad } from './closed-model.js';
import { failedCheckOf, shortfallOf } from '../losses.js';
import { sum } from '../numbers.js';
import { hangOf } from './silence.js';

function fullMachine(culprit: Generator['filledBy'], gist: string, advice: string): WarningRule<RunEvidence> {
  const find = ({ run: { generator } }: RunEvidence) => {
    // Stolen time counts as busy time that is neither the generator's nor the server's.
    if (generator?.filledBy !== culprit || (culprit === 'other-programs' && generator.stolenShare)) return null;
    const { fullSeconds, generatorCores, serverCores, dependencyCores, machineCores } = generator;
    const server = serverCores === null ? '' : ` and the server ${serverCores.toFixed(2)}`;
    const beside = dependencyCores ? ` What loadlab started beside the server used ${dependencyCores.toFixed(2)}.` : '';
    return (
      `The load generator's machine had no CPU to spare for ${number(fullSeconds)} s: of ` +
      `${machineCores.toFixed(2)} busy cores, the generator used ${generatorCores.toFixed(2)}${server}.${beside} ` +
      `${advice}`
    );
  };
  return { effect: 'caution', gist, find };
}

/** What a run's own figures can show, the gravest first. */
export const runWarnings = {
  'unanswered-requests': {
    effect: 'no-pass',
    gist: 'the server seems to have stopped answering',
    find(evidence) {
      const [hang, { title, userNoun }] = [hangOf(evidence), engines[evidence.run.engine]];
      return (
        hang &&
        `For ${number(hang.seconds)} s after the last response, ${title} kept up to ` +
          `${counted(hang.users, userNoun)} busy. Unless the script sleeps or does other work then, the server ` +
          `hung, and the requests that ${title} abandoned are missing from the figures. Set the requests' timeout ` +
          `below gracefulStop, so that they count as failures.`
      );
    },
  },
  'failed-checks': {
    effect: (run) => ((failedCheckOf(run)?.share ?? 0) > limits.notableLoss ? 'no-pass' : 'caution'),
    gist: 'checks failed on responses that count as successes',
    find({ run }) {
      const check = failedCheckOf(run);
      return (
        check &&
        `The check "${check.name}" failed ${number(check.failed)} of ` +
          `${counted(check.failed + check.passed, 'time')}, more often than requests did. ` +
          `${engines[run.engine].title} counts such responses as successes, so wrong answers may flatter the ` +
          `figures. Look at what the server returned.`
      );
    },
  },
  'cpu-stolen': {
    effect: ({ generator }) => ((generator?.stolenShare ?? 0) >= limits.heavyStolenShare ? 'unreliable' : 'caution'),
    gist: "the virtual machine's host withheld CPU",
    find: ({ run: { generator } }) =>
      !!generator?.stolenShare &&
      `This is a virtual machine, and its host withheld ${percent(generator.stolenShare)} of its CPU for all or ` +
        `part of the run. That slows the server and the generator alike. Run again, add --repeat, or use ` +
        `dedicated cores.`,
  },
  'generator-saturated': fullMachine(
    'generator',
    'the load generator ran out of CPU',
    'Latency may be its own. Lower the load, or give it a machine of its own.',
  ),
  'busy-machine': fullMachine(
    'other-programs',
    'other programs filled the CPU',
    'Other programs took the rest. Unless they are part of the service, stop them and run again.',
  ),
  'load-not-delivered': {
    // A budget can allow undelivered load, so budgets.ts weighs its share.
    effect: 'caution',
    gist: 'part of the planned load was not delivered',
    find({ run: { summary, status, engine } }) {
      const { count, unexplained, share } = shortfallOf(summary);
      if (count === 0 || status !== 'complete') return null;
      const parts = [
        {
          count: summary.dropped,
          fate: 'dropped',
          advice:
            'k6 drops an iteration when no VU is free, mostly because responses are slow: raise vus in the scenario, ' +
            'or preAllocatedVUs in the script.',
        },
        {
          count: summary.interrupted,
          fate: 'interrupted',
          advice:
            'Interrupted requests, the slowest ones, leave no sample and count against the budgets: set gracefulStop above the time-out and the pauses.',
        },
        {
          count: unexplained,
          fate: 'missing',
          advice: `Look in the ${engines[engine].title} log for errors in the script.`,
        },
      ].filter(({ count }) => count);
      const counts = list(parts.map(({ count, fate }) => `${number(count!)} ${fate}`));
      return (
        `${percent(share)} of the planned load was not delivered (iterations: ${counts}), which flatters the ` +
        `figures. ${parts.map(({ advice }) => advice).join(' ')}`
      );
    },
  },
  'steps-without-load': {
    effect: 'caution',
    gist: 'some steps got no load',
    find({ run, recording: { unsentSteps, labels }, measured }) {
      if (!unsentSteps) return null;
      // A window of time can take all the samples of a label.
      const counts = new Set(measured.requestRows.flatMap(({ indexes }) => indexes));
      const emptied = labels.filter(({ kind, isLeftOut }, id) => kind === 'request' && !isLeftOut && !counts.has(id));
      const names = [...unsentSteps, ...(run.summary.leftOut ? emptied.map(({ name }) => name) : [])];
      const quoted = names.map((name) => `"${name}"`);
      return (
        names.length > 0 &&
        `${counted(names.length, 'step')} got no load, so no figure is of ${verb(names.length, 'them', 'it')}: ` +
          `${list(quoted, 6)}. Run for longer or at a higher rate, unless an earlier step failed.`
      );
    },
  },
  'shared-cores': fullMachine(
    'server',
    'the load generator shared its cores with a busy server',
    'The server would do more alone. For absolute figures, run the two on separate machines.',
  ),
  'burst-spread': {
    effect: 'caution',
    gist: 'bursts did not arrive at once',
    find({ run }) {
      const [burst] = run.bursts.toSorted((a, b) => b.spreadSeconds - a.spreadSeconds);
      if (!burst || burst.spreadSeconds <= limits.burstSpreadSeconds) return null;
      return (
        `A burst of ${counted(burst.requests, 'request')} took ${number(burst.spreadSeconds)} s to send, with at ` +
        `most ${number(burst.peakInFlight)} in flight: the generator could not start them at once. Try a smaller ` +
        `burst, or more cores.`
      );
    },
  },
  'closed-model': {
    effect: 'caution',
    gist: 'users sent less while they waited, so real traffic would wait longer',
    find: ({ run, model }) =>
      run.diagnoses.some(({ spans }) => spans.some((span) => loweredLoad(run, model, span))) &&
      'Each user waited for a response before sending again, so the slower the server got, the less load it had. ' +
        'Independent arrivals would have waited longer. To see that, use an arrival rate (an open model).',
  },
  'zero-ms-failures': {
    effect: 'caution',
    gist: 'failures were recorded as 0 ms',
    find: ({ measured: { zeroMsFailures } }) =>
      zeroMsFailures > 0 &&
      `${counted(zeroMsFailures, 'failure')} took 0 ms by the engine's record, as happens when no connection is ` +
        `made, however long the attempt took. Figures over all requests are too low: go by those of successful ` +
        `requests.`,
  },
  'idle-gaps': {
    effect: 'caution',
    gist: 'the rates leave out the pauses in which no request was in flight',
    find({ run }) {
      const { successPerSecond: whole, activeSuccessPerSecond: active } = run.summary;
      if (!whole || !active || 1 - whole / active < limits.notableIdleShare) return null;
      return (
        `Nothing was in flight for ${percent(1 - whole / active)} of the run. The engine counts that ` +
        `time too, and so gives ${rate(whole)}. Go by the ${rate(active)} that succeeded while there was load.`
      );
    },
  },
  'stray-timestamps': {
    effect: 'caution',
    gist: 'some timestamps lie far from the rest',
    find: ({ measured: { strays } }) =>
      strays > 0 &&
      `${counted(strays, 'request')} ${verb(strays, 'have', 'has')} a timestamp far from the rest, probably ` +
        `from a wrong clock, an earlier run, or a failure before anything was sent, which JMeter stamps 0. Such ` +
        `requests count in the totals, but not in the charts or the throughput.`,
  },
  'custom-metrics-left-out': {
    effect: 'caution',
    gist: 'not every custom metric is charted',
    find: ({ recording: { customMetrics } }) =>
      customMetrics.length > mostCustomMetrics &&
      `Of ${number(customMetrics.length)} custom metrics, the first ${mostCustomMetrics} by name are kept.`,
  },
  'no-own-frames': {
    effect: 'caution',
    gist: 'no stack has a frame of your own code',
    find({ run: { stacks, culprits = [] }, calls }) {
      const made = calls?.calls ?? [];
      const isSeen =
        stacks?.frames.some(({ own }) => own) || [...made, ...culprits].some((each) => each.function !== null);
      // A handler that returns at once may never be sampled. One that blocks has to be.
      const blockedMs = sum(
        stacks?.samples.map(([, at, ms]) => (['cpu', 'gc'].includes(stacks.stacks[at]!.activity) ? 0 : ms)) ?? [],
      );
      return (
        !isSeen &&
        (made.length > 0 || culprits.length > 0 || blockedMs >= limits.tellingBlockedMs) &&
        'No stack has a frame of your own code, so no line can be named. Your code is what lies in the git repository ' +
          'around the scenario, and is no dependency. If the sources are elsewhere, set LOADLAB_PROJECT to their folder.'
      );
    },
  },
  'unhooked-driver': {
    effect: 'caution',
    gist: 'the calls of a driver are not seen',
    find: ({ calls }) =>
      calls?.extraRun.unhooked.length !== 0 &&
      calls &&
      `The service loaded ${list(calls.extraRun.unhooked, Infinity)}, for which the probe has no hook. Those calls are in ` +
        'no count, and their time is unseen, so that a fault in them would not be named.',
  },
} satisfies Record<string, WarningRule<RunEvidence>>;
