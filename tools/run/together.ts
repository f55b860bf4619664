// The two sides of --against, loaded at the same time, so that whatever else the machine does slows both alike.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { interruption, say } from '../caller.js';
import type { Run } from '../model/run.js';
import { expectedRoundSeconds } from '../scenario/plan/describe.js';
import { ROUNDS_WITH_REF_ALONE } from '../scenario/plan/rounds.js';
import { runFolderOf } from '../store/layout.js';
import { DISK_FULL, isDiskFull } from './machine.js';
import { progressOf } from './progress.js';
import { keep, keepAsUnfinished, runOf, type FinishedRun } from './record.js';
import { orderIn, type Batch, type Round } from './round.js';
import { measure, type Outcome, type Sender } from './send.js';
import { getReady, sendStep, watchOf, withFailure, withServer } from './session.js';
import type { Session, Step } from './step.js';

/** What a side has got to in a round. */
interface Side {
  session: Session;
  step: Step;
  sender?: Sender;
  outcome: Partial<Outcome>;
  /** It ran other code than its own. */
  objection?: string;
  isMended?: boolean;
}

/** Waits for all, even if one throws, so that no engine outlives its server. */
async function atOnce(works: Promise<void>[]): Promise<void> {
  for (const result of await Promise.allSettled(works)) if (result.status === 'rejected') throw result.reason;
}

/** Arrivals are evenly spaced, so two loads that start in step would meet at every one. */
function halfGapMs({ load }: Step): number {
  const rate = load.facts.ratePoints.at(-1)?.perSecond;
  return rate ? 500 / Math.max(1, rate) : 0;
}

/** Sends the ref's load once more. Its files are not kept, and it is in no figure of the report. */
async function sendAlone({ session, step }: Side, sender: Sender): Promise<FinishedRun> {
  const aside = { ...step, folder: join(sender.scratchFolder, 'alone') };
  const onProgress: Sender['onProgress'] = (_, figures) => sender.onProgress(`${session.plan.name} alone`, figures);
  const watch = watchOf(session, sender, aside, { isKept: false });
  const run = runOf(session, aside, await measure({ ...sender, onProgress }, aside.load, aside.folder, watch));
  return { ...run, record: { ...run.record, server: null } };
}

/** Gives the ref's run alone, if one was asked for and could be made. */
async function loadBoth(batch: Batch, [ref, working]: [Side, Side], withRefAlone: boolean): Promise<Run | undefined> {
  let alone: Run | undefined;
  const order = orderIn(ref.session.repeat, [ref, working]);

  async function whileUp(side: Side, work: (sender: Sender) => Promise<void>): Promise<void> {
    const { value: failure, ...proof } = await batch.code.runBeside(side.session.plan, () =>
      withServer(side.session, (sender) => work((side.sender = sender))),
    );
    Object.assign(side, proof, { outcome: withFailure(side.outcome, failure) });
  }

  // One starts after the other, so that it stays known whose start has written a file.
  await whileUp(ref, async (sender) => {
    await whileUp(working, async () => {
      await atOnce(order.map((side) => getReady(side.sender!, side.session.folder)));
      await atOnce(
        order.map(async (side, place) => {
          await setTimeout(place * halfGapMs(side.step));
          side.outcome = await sendStep(side.session, side.sender!, side.step);
        }),
      );
    });
    // The other service has stopped, since even an idle one may be using what they share.
    if (!withRefAlone || order.some(({ outcome, objection }) => objection ?? outcome.problem)) return;
    const run = await sendAlone(ref, sender);
    if (run.record.problem) ref.outcome.problem = run.record.problem;
    else alone = await batch.analysis.measure(run);
  });
  return alone;
}

export function roundsTogether(batch: Batch): Round {
  const { plan, folder, watcher, analysis } = batch;
  const alone: Run[] = [];

  function sidesIn(repeat: number): [Side, Side] {
    const later = Array.from({ length: plan.repeat - repeat }, (_, index) => repeat + index + 1);
    const laterSeconds = later.reduce((sum, each) => sum + (expectedRoundSeconds(plan, each) ?? NaN), 0);
    const show = progressOf(expectedRoundSeconds(plan, repeat), laterSeconds);
    return plan.variants.map((variant): Side => {
      const position = 2 * (repeat - 1) + orderIn(repeat, plan.variants).indexOf(variant) + 1;
      const own = runFolderOf(folder, position, variant.name);
      // One line has room for one side's figures.
      const isShown = (phase: string) => phase !== 'sending' || variant === plan.variants[1];
      const onProgress: Session['onProgress'] = (phase, figures) => void (isShown(phase) && show(phase, figures));
      const session: Session = { plan: variant, repeat, paired: 'together', folder: own, watcher, onProgress };
      return { session, step: { load: variant.load, folder: own }, outcome: {} };
    }) as [Side, Side];
  }

  const round: Round = async (repeat) => {
    const sides = sidesIn(repeat);
    for (const { session } of sides) await rm(session.folder, { recursive: true, force: true });
    const refAlone = await loadBoth(batch, sides, repeat <= ROUNDS_WITH_REF_ALONE);
    if (refAlone) alone.push(refAlone);
    const runs = sides.map(({ session, step, outcome }) => runOf(session, step, outcome));
    const wrong = sides.find(({ objection }) => objection);

    if (interruption().aborted || (await isDiskFull(folder))) {
      for (const [index, run] of runs.entries()) {
        // Figures of other code, or of a side that never got its load, have no place in a report.
        if (wrong || !(run.record.problem ?? run.record.resultFile))
          await rm(run.folder, { recursive: true, force: true });
        else if (run.record.problem) await keep(run);
        else await keepAsUnfinished(sides[index]!.session, sides[index]!.step, sides[index]!.outcome);
      }
      if (!interruption().aborted) say(DISK_FULL);
      return { endsBatch: true };
    }
    if (wrong) return wrong.isMended ? round(repeat) : { interference: wrong.objection };
    const troubled = runs.find(({ record }) => record.problem)?.record;
    if (troubled) return { interference: `${troubled.variant} did not finish its run. ${troubled.problem}` };
    for (const run of runs) await keep(run);
    // One run alone may have met a quieter moment than the run together.
    const hasAll = alone.length === Math.min(ROUNDS_WITH_REF_ALONE, plan.repeat);
    return { interference: analysis.findInterference(await analysis.report(), hasAll ? alone : []) };
  };

  return (repeat) => {
    say(
      `[${repeat}/${Math.max(repeat, plan.repeat)}] ${plan.variants.map(({ name }) => name).join(' and ')}, together`,
    );
    return round(repeat);
  };
}
