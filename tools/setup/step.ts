import { type Launch, runChild } from '../process/child.js';
import { clearProgress, showProgress } from '../progress.js';

const running = new Map<string, number>();

function showRunning(): void {
  const steps = [...running].map(
    ([activity, startMs]) => `${activity}, ${Math.round((Date.now() - startMs) / 1000)} s`,
  );
  showProgress(steps.join('; '));
}

/** Runs an installer or a compiler, and shows for how long it has been at work. Steps at once share the line. */
export async function runStep(activity: string, launch: Launch): Promise<void> {
  running.set(activity, Date.now());
  const ticker = setInterval(showRunning, 500);
  try {
    await runChild(launch);
  } finally {
    clearInterval(ticker);
    running.delete(activity);
    clearProgress();
  }
}
