export type Series = (number | null)[];

export function sum(values: Iterable<number>): number {
  let total = 0;
  for (const value of values) total += value;
  return total;
}

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

export function known(values: readonly (number | null | undefined)[]): number[] {
  return values.filter((value) => value != null);
}

export function highest(values: readonly (number | null | undefined)[]): number | null {
  const present = known(values);
  return present.length === 0 ? null : present.reduce((a, b) => Math.max(a, b));
}

export function lowest(values: readonly (number | null | undefined)[]): number | null {
  const present = known(values);
  return present.length === 0 ? null : present.reduce((a, b) => Math.min(a, b));
}

export function median(values: readonly (number | null | undefined)[]): number | null {
  const sorted = known(values).sort((a, b) => a - b);
  if (sorted.length === 0) return null;
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}

/** Four significant digits and every whole one: more than a chart can show, in few characters. */
export function rounded(value: number): number {
  return Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(4));
}

export function roundedSeries(values: Iterable<number | null | undefined>): Series {
  return Array.from(values, (value) => (value == null ? null : rounded(value)));
}

export function toSeconds(milliseconds: number): number {
  return Math.round(milliseconds) / 1000;
}

/** Unlike `localeCompare`, the same on every machine. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

export function groupBy<Item, Key>(items: readonly Item[], keyOf: (item: Item) => Key): Item[][] {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}
