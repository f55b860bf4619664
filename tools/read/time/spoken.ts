const UNITS = [
  ['years', 365.25 * 86_400_000],
  ['days', 86_400_000],
  ['hours', 3_600_000],
  ['minutes', 60_000],
] as const;

export function spokenDuration(durationMs: number): string {
  const [unit, unitMs] = UNITS.find(([, size]) => durationMs >= 2 * size) ?? ['s', 1000];
  return `${Number((durationMs / unitMs).toFixed(1))} ${unit}`;
}

export function spokenTime(timeMs: number): string {
  return new Date(timeMs)
    .toISOString()
    .replace('T', ' ')
    .replace(/\.\d+Z/, ' UTC');
}
