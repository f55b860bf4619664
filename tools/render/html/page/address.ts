// The view lives after the # of the address, behind the section's name: #timelines&zoom=10-20&hide=sync.
import { data, hasClock, profiled, repeats, statistics } from './data.js';
import { firstView, view, clampZoom, type View } from './state.js';

interface Parameter {
  write(view: View): string[];
  /** An address may be mistyped, or come from another report. What does not fit this one changes nothing. */
  read(values: string[]): Partial<View> | false | undefined;
}

function enumerated<Key extends keyof View>(key: Key, options: [string, View[Key]][]): Parameter {
  return {
    write: (now) => options.filter(([, value]) => value === now[key]).map(([word]) => word),
    read: ([given]) => options.filter(([word]) => word === given).map(([, value]) => ({ [key]: value }))[0],
  };
}
const spelled = <Value>(values: readonly Value[]) => values.map((value): [string, Value] => [String(value), value]);

const parameters: Record<string, Parameter> = {
  zoom: {
    write: ({ fromSeconds, toSeconds }) => [[fromSeconds, toSeconds].map((at) => Number(at.toFixed(2))).join('-')],
    read([given = '']) {
      const [from = NaN, to = NaN] = given.split('-').map(Number);
      return from < to && Number.isFinite(to) && clampZoom(from, to);
    },
  },
  hide: {
    write: ({ hiddenVariants }) => hiddenVariants.map((index) => data.variants[index]!.name),
    read: (names) => ({
      hiddenVariants: data.variants.flatMap(({ name }, index) => (names.includes(name) ? index : [])),
    }),
  },
  run: enumerated('repeat', spelled(repeats)),
  statistic: enumerated('statistic', spelled(statistics)),
  scale: enumerated('logScale', [['log', true]]),
  time: enumerated('clockTime', [['clock', hasClock]]),
  layout: enumerated('sideBySide', [
    ['side-by-side', true],
    ['overlaid', false],
  ]),
  label: enumerated(
    'label',
    data.labels.map(({ key }, index) => [key, index]),
  ),
  flame: enumerated('flame', profiled),
  against: enumerated('flameAgainst', profiled),
  frames: enumerated('allFrames', [['all', true]]),
  theme: enumerated('theme', spelled(['light', 'dark'] as const)),
};

const sectionInAddress = () => /^#([\w-]+)(&|$)/.exec(location.hash)?.[1];

function writeAddress(now: View): void {
  const changed = Object.entries(parameters).flatMap(([name, { write }]) =>
    String(write(now)) === String(write(firstView)) ? [] : write(now).map((value) => [name, value]),
  );
  const hash = [sectionInAddress(), String(new URLSearchParams(changed))].filter(Boolean).join('&');
  if (hash !== location.hash.slice(1)) history.replaceState(null, '', `#${hash}`);
}

function readAddress(): void {
  const given = new URLSearchParams(location.hash.slice(1));
  const parts = Object.entries(parameters).map(([name, { read }]) => read(given.getAll(name)));
  view.set(Object.assign({}, firstView, ...parts) as View);
}

export function keepViewInAddress(): void {
  readAddress();
  // After the charts have heard of it: a page in a sandbox may not touch its address.
  view.watch(() => queueMicrotask(() => writeAddress(view.get())));
  // A link to a section keeps the view.
  addEventListener('hashchange', () => (/^#[\w-]+$/.test(location.hash) ? writeAddress(view.get()) : readAddress()));
  addEventListener('load', () => document.getElementById(sectionInAddress() ?? '')?.scrollIntoView());
}
