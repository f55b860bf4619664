import type { JmeterRow } from '../../../model/run.js';
import { groupBy, sum } from '../../numbers.js';
import { mergeLabelRows, type SortedLabel } from './labels.js';
import { countBefore, type SortedPart } from './sorted.js';

function sumOfSquares(part: SortedPart): number {
  let total = 0;
  for (let at = 0; at < part.values.length; at++)
    total += part.values[at]! ** 2 * (countBefore(part, at + 1) - countBefore(part, at));
  return total;
}

function buildRow(label: string, members: readonly (SortedLabel & { squares: number })[]): JmeterRow {
  const { succeeded, failed, firstStartMs, lastEndMs, receivedBytes, sentBytes } = mergeLabelRows(members);
  const parts = members.flatMap((member) => [member.successes, member.failures]).filter((part) => part.count);
  const samples = succeeded + failed;
  const mean = sum(parts.map((part) => part.totalMs)) / samples;
  const seconds = (lastEndMs - firstStartMs) / 1000;
  const perSecond = (amount: number) => (seconds > 0 ? amount / seconds : 0);
  return {
    label,
    samples,
    average: Math.trunc(mean),
    min: Math.min(...parts.map((part) => part.values[0]!)),
    max: Math.max(...parts.map((part) => part.values.at(-1)!)),
    stdDev: Math.sqrt(Math.max(0, sum(members.map((member) => member.squares)) / samples - mean * mean)),
    errorPercent: (100 * failed) / samples,
    throughputPerSecond: perSecond(samples),
    receivedKbPerSecond: receivedBytes === null ? null : perSecond(receivedBytes) / 1024,
    sentKbPerSecond: sentBytes === null ? null : perSecond(sentBytes) / 1024,
    averageBytes: receivedBytes === null ? null : receivedBytes / samples,
  };
}

/** JMeter's Summary Report, which goes by name alone and counts rows of every kind in its TOTAL. */
export function buildJmeterSummary(labels: readonly SortedLabel[]): JmeterRow[] {
  const members = labels.map((label) => ({
    ...label,
    squares: sumOfSquares(label.successes) + sumOfSquares(label.failures),
  }));
  const rows = groupBy(members, (member) => member.name).map((group) => buildRow(group[0]!.name, group));
  return [...rows, buildRow('TOTAL', members)];
}
