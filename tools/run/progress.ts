import { showProgress } from '../caller.js';
import { describeFigures } from '../model/live-words.js';
import { describeSeconds } from '../text/durations.js';
import type { Session } from './step.js';

function timeLeft(runSeconds: number | null, elapsedSeconds: number, laterSeconds: number): string {
  if (runSeconds === null || Number.isNaN(laterSeconds)) return '';
  const rest = (seconds: number): string => describeSeconds(Math.ceil(seconds));
  if (elapsedSeconds < runSeconds) return `, about ${rest(runSeconds - elapsedSeconds + laterSeconds)} left`;
  return `, longer than planned${laterSeconds ? `; then about ${rest(laterSeconds)} left` : ''}`;
}

/** The status line of a run that begins now. `laterSeconds` is for the runs after it, and NaN if nobody knows. */
export function progressOf(runSeconds: number | null, laterSeconds: number): Session['onProgress'] {
  const startMs = Date.now();
  return (phase, figures) => {
    const elapsedSeconds = Math.floor((Date.now() - startMs) / 1000);
    const time = describeSeconds(elapsedSeconds) + timeLeft(runSeconds, elapsedSeconds, laterSeconds);
    showProgress(`    ${phase}: ${time}${figures ? ` | ${describeFigures(figures)}` : ''}`, figures);
  };
}
