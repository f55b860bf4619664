import { useLayoutEffect, useState } from 'preact/hooks';
import { data, finestBucketSeconds, statistics, wholeSeconds } from './data.js';

function store<Value>(value: Value) {
  const listeners = new Set<(value: Value) => void>();
  const watch = (listener: (value: Value) => void) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
  return {
    watch,
    get: () => value,
    set(next: Value) {
      value = next;
      for (const listener of listeners) listener(value);
    },
    use(): Value {
      const [, listener] = useState(value);
      useLayoutEffect(() => watch(listener), []);
      return value;
    },
  };
}

export interface View {
  hiddenVariants: number[];
  /** Null shows each variant's typical run. */
  repeat: number | null;
  /** The figure of latency on the first screen: a percentile, or the mean. */
  statistic: string;
  logScale: boolean;
  clockTime: boolean;
  /** An index into the labels. */
  label: number;
  /** The variant of the flame graph, and the one that it is held against. */
  flame: number;
  flameAgainst: number | null;
  allFrames: boolean;
  sideBySide: boolean;
  fromSeconds: number;
  toSeconds: number;
  /** Null follows the system. */
  theme: 'light' | 'dark' | null;
  printing: boolean;
}

export const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
/** As in first-screen.css. */
export const isNarrow = matchMedia('screen and (width < 900px)');
/** With its gap, as in charts.css. */
const NARROWEST_COLUMN_PX = 216;
const FEWEST_BUCKETS = 3;

export const firstView: View = {
  hiddenVariants: [],
  repeat: null,
  statistic: statistics[0]!,
  logScale: false,
  clockTime: false,
  label: 0,
  flame: data.flame?.variant ?? 0,
  flameAgainst: data.flame?.against ?? null,
  allFrames: false,
  sideBySide:
    data.variants.filter(({ runs }) => runs.length > 0).length <=
    document.querySelector('main')!.clientWidth / NARROWEST_COLUMN_PX,
  fromSeconds: 0,
  toSeconds: wholeSeconds,
  theme: null,
  printing: false,
};
export const view = store(firstView);

export function isDark({ theme, printing }: View): boolean {
  return !printing && (theme ? theme === 'dark' : systemIsDark.matches);
}
view.watch((now) => (document.documentElement.style.colorScheme = isDark(now) ? 'dark' : 'light'));

/** Seconds into the run. It is apart from the view, because moving it redraws no chart. */
export const cursor = store<number | null>(null);

export function change(changes: Partial<View>): void {
  view.set({ ...view.get(), ...changes });
}

isNarrow.addEventListener('change', () => change({}));

export function toggleVariants(variants: number[]): void {
  const { hiddenVariants } = view.get();
  const others = hiddenVariants.filter((index) => !variants.includes(index));
  const wereHidden = variants.every((index) => hiddenVariants.includes(index));
  change({ hiddenVariants: wereHidden ? others : [...others, ...variants] });
}

function clamped(value: number, lowest: number, highest: number): number {
  return Math.min(Math.max(value, lowest), highest);
}

/** The nearest stretch of time that can be shown. */
export function clampZoom(from: number, to: number): Pick<View, 'fromSeconds' | 'toSeconds'> {
  const width = clamped(to - from, FEWEST_BUCKETS * finestBucketSeconds, wholeSeconds);
  const fromSeconds = clamped((from + to - width) / 2, 0, wholeSeconds - width);
  return { fromSeconds, toSeconds: fromSeconds + width };
}

export function zoomTo(from: number, to: number): void {
  change(clampZoom(from, to));
}

/** Puts the cursor in the middle of the bucket that holds this time. */
export function pointAt(seconds: number): void {
  const inside = clamped(seconds, 0, wholeSeconds - finestBucketSeconds / 2);
  cursor.set((Math.floor(inside / finestBucketSeconds) + 0.5) * finestBucketSeconds);
}
