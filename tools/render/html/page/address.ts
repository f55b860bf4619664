// The view lives after the # of the address, behind the section's name: #timelines&zoom=10-20&hide=sync.
import { data, hasClock, profiled, repeats, statistics, wholeSeconds } from './data.js';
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

/** The data of a live page grow, and with them what an address can name. */
const listParameters = (): Record<string, Parameter> => ({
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
  against: enumerated('flameAgainst', [...profiled, ['', null]]),
  frames: enumerated('allFrames', [['all', true]]),
  theme: enumerated('theme', spelled(['light', 'dark'] as const)),
});

const sectionInAddress = () => /^#([\w-]+)(&|$)/.exec(location.hash)?.[1];

const wholeView = (): View => ({ ...firstView, toSeconds: wholeSeconds });

/** Writes what differs from the first view, and the `pinned` parameters in any case. */
function writeAddress(pinned: string[] = []): void {
  const now = view.get();
  const changed = Object.entries(listParameters()).flatMap(([name, { write }]) =>
    JSON.stringify(write(now)) === JSON.stringify(write(wholeView())) && !pinned.includes(name)
      ? []
      : write(now).map((value) => [name, value]),
  );
  const hash = [sectionInAddress(), String(new URLSearchParams(changed))].filter(Boolean).join('&');
  if (hash !== location.hash.slice(1)) history.replaceState(history.state, '', `#${hash}`);
}

function readAddress(): void {
  const given = new URLSearchParams(location.hash.slice(1));
  const parts = Object.entries(listParameters()).map(([name, { read }]) => read(given.getAll(name)));
  view.set(Object.assign(wholeView(), ...parts) as View);
}

/** A section, and how far below the top of the window it began. */
type Position = { id: string; top: number };

function scrollToPosition(): void {
  const position = history.state as Position | null;
  const section = document.getElementById(position?.id ?? sectionInAddress() ?? '');
  if (!position) return section?.scrollIntoView();
  if (section) scrollBy(0, section.getBoundingClientRect().top - position.top);
  history.replaceState(null, '');
  history.scrollRestoration = 'auto';
}

export function keepViewInAddress(): void {
  readAddress();
  // After the charts have heard of it: a page in a sandbox may not touch its address.
  view.watch(() => queueMicrotask(writeAddress));
  // A link to a section keeps the view.
  addEventListener('hashchange', () => (/^#[\w-]+$/.test(location.hash) ? writeAddress() : readAddress()));
  addEventListener('load', scrollToPosition);
}

/** For a page that comes back with more sections, and perhaps with another first layout. */
export function reloadKeepingView(): void {
  writeAddress(['layout']);
  const positions = [...document.querySelectorAll('section')].map((section): Position => {
    return { id: section.id, top: section.getBoundingClientRect().top };
  });
  history.scrollRestoration = 'manual';
  history.replaceState(scrollY > 0 ? positions.findLast(({ top }) => top < innerHeight / 2) : null, '');
  location.reload();
}
