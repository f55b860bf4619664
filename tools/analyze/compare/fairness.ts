import { limits } from '../../model/limits.js';
import { cleanRunsOf } from '../../model/metrics.js';
import type { Variant } from '../../model/report.js';
import { percent } from '../../text/words.js';
import { mean, sum } from '../numbers.js';
import { lighterLoadInWords, routeOf } from './lighter-load.js';
import { brokenLabelsOf, losesMuch, lossesOf, lossInWords, shortfallOf } from '../losses.js';
import { warningsWith } from '../warnings/list.js';

/** Every run of `variant` lost over twice as much of its load as any run of `other`. */
export function losesClearlyMore(variant: Variant, other: Variant): boolean {
  const [own, others] = [lossesOf(variant), lossesOf(other)];
  if (own.length === 0 || others.length === 0) return false;
  const [least, most] = [Math.min(...own), Math.max(...others)];
  const requests = sum(cleanRunsOf(variant).map(({ summary }) => summary.requests + shortfallOf(summary).count));
  if (least === 1) return most < 1;
  return least > 2 * most && least - most > limits.notableLoss && least * requests >= limits.fewestTellingFailures;
}

/** Why `variant` cannot be called better than `other`: it lost more, recorded less or was asked less. */
export function unfairAdvantage(variant: Variant, other: Variant): string | null {
  if (mean(lossesOf(variant)) - mean(lossesOf(other)) > limits.notableLoss) return lossInWords(variant);
  const broken = brokenLabelsOf(variant).find((label) => !brokenLabelsOf(other).map(routeOf).includes(routeOf(label)));
  if (broken && !losesMuch(other)) return `failed ${percent(broken.errorRate)} of "${broken.name}"`;
  const shared = warningsWith('no-pass', cleanRunsOf(other));
  const warning = warningsWith('no-pass', cleanRunsOf(variant)).find((kind) => !shared.includes(kind));
  return warning ? `may look better than it was (${warning.gist})` : lighterLoadInWords(variant, other);
}
