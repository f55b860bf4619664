// Numbers as every output shows them. Intl is left alone, because starting it takes longer than a whole page.

export const NO_VALUE = '–';

function withDecimals(value: number, decimals: number): string {
  return value.toFixed(decimals).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

/** Three significant digits, and every digit before the point. */
export function formatNumber(value: number): string {
  const size = Math.abs(value);
  if (Number.isInteger(value) || size >= 100) return withDecimals(value, 0);
  return String(Number(value.toPrecision(3)));
}

/** Takes as many decimals as are needed to tell "almost none" from none and "almost all" from all. */
export function formatPercent(percent: number, fewestDecimals = 1): string {
  if (percent === 0 || percent === 100) return `${percent}%`;
  let decimals = fewestDecimals;
  while (decimals < 12 && [0, 100].includes(Number(percent.toFixed(decimals)))) decimals++;
  return `${withDecimals(percent, decimals)}%`;
}

export function formatQuantity(value: number, unit: string): string {
  if (unit === '%') return formatPercent(value);
  if (unit === '' || unit === 'count') return formatNumber(value);
  return `${formatNumber(value)}${unit.startsWith('/') ? '' : ' '}${unit}`;
}

/** A ratio that is not 1 never reads as 1. */
export function formatRatio(ratio: number): string {
  const text = formatNumber(ratio);
  return `${text === '1' && ratio !== 1 ? ratio.toFixed(3) : text}×`;
}

/** A time into a run: "12.5 s", "4:05" or "2:04:05". */
export function formatElapsed(seconds: number): string {
  if (seconds < 120) return `${Number(seconds.toFixed(1))} s`;
  return formatClock(seconds, seconds >= 3600);
}

export function formatClock(seconds: number, withHours: boolean): string {
  const whole = Math.round(seconds);
  const minutes = Math.floor(whole / 60);
  const padded = (part: number) => String(part % 60).padStart(2, '0');
  return withHours ? `${Math.floor(minutes / 60)}:${padded(minutes)}:${padded(whole)}` : `${minutes}:${padded(whole)}`;
}

export function formatInstant(iso: string): string {
  return `${new Date(iso).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
}

export function countOf(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? '' : 's'}`;
}
