import { analyzeBatch } from '../../analyze/batch/report.js';
import { provisionalRun } from '../../analyze/live/run.js';
import { InputError } from '../../errors.js';
import { parseBudget } from '../../model/budget.js';
import type { LiveFigures } from '../../model/live.js';
import type { Recording } from '../../model/recording.js';
import type { Report } from '../../model/report.js';
import type { Run } from '../../model/run.js';
import { version } from '../../paths.js';
import { readServerFigures } from '../../read/server.js';
import { pacer } from '../../render/common/pacer.js';
import { liveStatus, renderLive } from '../../render/html/live.js';
import { pageData } from '../../render/html/parts/page-data.js';
import type { WatchedLoad } from '../../run/watch.js';
import type { BatchPlan } from '../../scenario/plan/plan.js';
import { serveLive } from './server.js';

export type LivePage = Awaited<ReturnType<typeof openLivePage>>;

const SHORTEST_PAUSE_MS = 2500;
/** Charting takes longer as a run grows. */
const SHARE_OF_A_CORE = 0.01;

function serverSoFar({ serverFile }: WatchedLoad, runStartMs: number) {
  return readServerFigures(serverFile, { runStartMs, runEndMs: Date.now() }).catch((error: unknown) => {
    if (error instanceof InputError) return null;
    throw error;
  });
}

/** Serves the charts of each variant's latest run. While no browser shows them, none are made during a load. */
export async function openLivePage({ file, settings, variants }: BatchPlan) {
  const runs = new Map<string, Run>();
  // The page draws the limits of the whole run, and shows no label.
  const budgets = (settings.budget ?? []).map(parseBudget).filter((each) => !each.relativeToBaseline && !each.label);
  const reportSoFar = (): Report =>
    analyzeBatch({
      ...{ title: settings.title ?? file.name, question: settings.question ?? null, budgets, loadlabVersion: version },
      ...{ command: null, metric: settings.metric ?? null, sweptSetting: null, baseline: null },
      variants: variants.map(({ name, group }) => {
        const run = runs.get(name);
        return { name, group, settings: {}, skipped: null, capacitySearch: false, runs: run ? [run] : [] };
      }),
    });
  let report = reportSoFar();
  /** Of each load that is being sent. */
  const statuses = new Map<WatchedLoad, string>();
  const { url, send, isOpen, endOn, close } = await serveLive(() => renderLive(report));

  const sendStatus = () => send('status', [...statuses.values()].join(' | ') || 'No load is being sent.');

  function follow(load: WatchedLoad, recordingSoFar: () => Recording | null) {
    const startMs = Date.now();
    let dueMs = 0;
    const pauseAfter = pacer(SHARE_OF_A_CORE);
    async function chart(isUnderLoad: boolean, status: Run['status']): Promise<void> {
      const beganMs = Date.now();
      const recording = recordingSoFar();
      if (!recording) return;
      const facts = { ...load.facts, status };
      runs.set(facts.variant, provisionalRun(recording, await serverSoFar(load, startMs), facts));
      send('charts', { charts: pageData((report = reportSoFar())), isUnderLoad });
      dueMs = Date.now() + Math.max(SHORTEST_PAUSE_MS, pauseAfter(Date.now() - beganMs));
    }
    return {
      async update(figures: LiveFigures): Promise<void> {
        statuses.set(load, liveStatus(figures));
        sendStatus();
        if (isOpen() && Date.now() >= dueMs) await chart(true, 'partial');
      },
      async end(isComplete: boolean): Promise<void> {
        statuses.delete(load);
        sendStatus();
        await chart(false, isComplete ? 'complete' : 'partial');
      },
    };
  }

  return { url, follow, endOn, close };
}
