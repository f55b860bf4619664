import { figuresFollower, noFigures } from '../../analyze/live/figures.js';
import { StopLimit } from '../../analyze/live/stop.js';
import { say } from '../../caller.js';
import { messageOf } from '../../errors.js';
import { parseStopLimit, type LiveFigures } from '../../model/live.js';
import { GrowingResults } from '../../read/growing.js';
import { latestReadings } from '../../read/server/latest.js';
import type { Watch, WatchedLoad } from '../../run/watch.js';
import { redactName } from '../../text/masked-names.js';
import { describeSeconds } from '../../text/durations.js';
import { redact } from '../../text/redact.js';
import type { LivePage } from './page.js';

const LOOK_MS = 1000;

/** Follows one load: its figures, its limits, and its charts if there is a page. */
export function watchLoad(load: WatchedLoad, page?: LivePage): Watch {
  const results = new GrowingResults();
  const figuresAfter = figuresFollower();
  const stopLimits = load.stopUnless.map((text) => new StopLimit(parseStopLimit(text)));
  const run = { variant: redactName(load.facts.variant), repeat: load.facts.repeat };
  const charts = page?.follow(load, () => (load.isKept ? results.whole() : null));
  const startMs = Date.now();
  let lookedMs = startMs;
  let figures: LiveFigures | undefined;
  let problem: string | null = null;
  let isLost = false;

  async function look(): Promise<void> {
    const [fromMs, nowMs] = [lookedMs, Date.now()];
    lookedMs = nowMs;
    const latest = results.latest();
    const reading = await latestReadings(load.serverFile, nowMs);
    const server = { queue: reading('queue'), loopDelayMs: reading('loop-delay') };
    figures = { ...run, ...(latest ? figuresAfter(latest, fromMs, nowMs) : noFigures), ...server };
    for (const limit of stopLimits) {
      const breach = latest && limit.breachBy(latest, fromMs, nowMs);
      const after = describeSeconds(Math.round((nowMs - startMs) / 1000));
      if (breach)
        problem ??= `The load was stopped after ${after}, since \`stopUnless\` asks for ${limit.text}: ${breach}.`;
    }
    await charts?.update(figures);
  }

  /** Watching is no reason to lose a run, unless the run relies on it. */
  function lose(error: unknown): void {
    isLost = true;
    figures = undefined;
    const text = `The results cannot be followed: ${messageOf(error)}`;
    if (stopLimits.length > 0) problem = `The load was stopped, since \`stopUnless\` cannot be judged. ${text}`;
    else say(`    ${redact(text)}`);
  }

  return {
    take(chunk) {
      try {
        if (!isLost) results.take(chunk);
      } catch (error) {
        lose(error);
      }
    },
    async look() {
      if (!isLost && Date.now() - lookedMs >= LOOK_MS) await look().catch(lose);
      return { figures, problem };
    },
    async end(isComplete) {
      if (!isLost) await charts?.end(isComplete).catch(lose);
      for (const { text, wasJudged } of problem ? [] : stopLimits)
        if (!wasJudged)
          say(`    \`stopUnless\` never judged ${text}: too few requests fell under it, or the load was too short.`);
    },
  };
}
