import { hasClock, repeats, statistics, wholeSeconds } from './data.js';
import { change, isDark, view, zoomTo } from './state.js';

export function button(title: string, onClick: () => void, pressed?: boolean) {
  return (
    <button type="button" aria-pressed={pressed} onClick={onClick}>
      {title}
    </button>
  );
}

export function menu<Value>(name: string, options: [string, Value][], chosen: Value, choose: (value: Value) => void) {
  return (
    <select
      aria-label={name}
      value={options.findIndex(([, value]) => value === chosen)}
      onChange={({ currentTarget }) => choose(options[currentTarget.selectedIndex]![1])}
    >
      {options.map(([title], index) => (
        <option value={index}>{title}</option>
      ))}
    </select>
  );
}

export function LogScale() {
  const { logScale } = view.get();
  return button('Log scale', () => change({ logScale: !logScale }), logScale);
}

export function ClockTime() {
  const { clockTime } = view.get();
  return hasClock ? button('Clock time', () => change({ clockTime: !clockTime }), clockTime) : null;
}

export function StatisticMenu() {
  return (
    <select
      aria-label="Figure of latency"
      value={view.get().statistic}
      onChange={({ currentTarget: { value } }) => change({ statistic: value })}
    >
      {statistics.map((statistic) => (
        <option value={statistic}>{statistic}</option>
      ))}
    </select>
  );
}

export function ResetZoom() {
  const { fromSeconds, toSeconds } = view.get();
  return toSeconds - fromSeconds < wholeSeconds ? button('Reset zoom', () => zoomTo(0, wholeSeconds)) : null;
}

export function RunMenu() {
  if (repeats.length < 2) return null;
  return (
    <select
      aria-label="Run to draw"
      value={view.get().repeat ?? ''}
      onChange={({ currentTarget: { value } }) => change({ repeat: value ? Number(value) : null })}
    >
      <option value="">Typical run</option>
      {repeats.map((repeat) => (
        <option value={repeat}>Run {repeat}</option>
      ))}
    </select>
  );
}

export function LayoutSwitch() {
  const { sideBySide } = view.get();
  return (
    <span class="choice" role="group" aria-label="Layout">
      {button('Side by side', () => change({ sideBySide: true }), sideBySide)}
      {button('Overlaid', () => change({ sideBySide: false }), !sideBySide)}
    </span>
  );
}

export function ThemeSwitch() {
  const dark = isDark(view.use());
  return button(dark ? 'Light' : 'Dark', () => change({ theme: dark ? 'light' : 'dark' }));
}

/** The same bytes serve as the stored report and as any copy, so only the address tells that an index lies above. */
export function IndexLink() {
  const isStored = /[^/]\/\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(-\d+)?\/report\.html$/.test(location.pathname);
  return isStored ? <a href="../../index.html">All results</a> : null;
}
