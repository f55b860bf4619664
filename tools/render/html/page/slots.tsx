import { formatElapsed } from '../../../text/durations.js';
import type { Plot } from '../../common/plot.js';
import { Swatch } from '../parts/swatch.js';
import {
  ClockTime,
  IndexLink,
  LayoutSwitch,
  LogScale,
  ResetZoom,
  RunMenu,
  StatisticMenu,
  ThemeSwitch,
} from './controls.js';
import { curvePlots, distributionPlot } from './curve-plots.js';
import { data, finestBucketSeconds } from './data.js';
import { Figure } from './figure.js';
import { FlameGraph } from './flame.js';
import { Key } from './key.js';
import { LabelTimeline } from './label.js';
import { view } from './state.js';
import { chosenRuns, type ShownRun } from './time-lines.js';
import { backlogPlot, headlinePlot, overlaidPlots, sideBySidePlots } from './time-plots.js';

function figures(plots: Plot[], toggles = false) {
  return plots.map((plot) => <Figure key={`${plot.title} ${plot.unit}`} plot={plot} toggles={toggles} />);
}

function Headline() {
  const now = view.use();
  const curves = curvePlots(now).slice(0, 1);
  // A burst is sent in a moment. What there is to see is how long its requests took, and how they drained.
  const isBurst = curves.length === 0 && chosenRuns(now).every(({ run }) => run.isSparse);
  return (
    <>
      {figures(isBurst ? [distributionPlot(now)] : curves, true)}
      <Figure plot={isBurst ? backlogPlot(now) : headlinePlot(now)} toggles>
        <ResetZoom />
        <RunMenu />
        {!isBurst && <StatisticMenu />}
        <ClockTime />
        <LogScale />
      </Figure>
    </>
  );
}

function SideBySide({ runs }: { runs: ShownRun[] }) {
  const columns = sideBySidePlots(runs, view.get());
  return (
    <div class="side-by-side" style={{ '--rows': 1 + (columns[0]?.length ?? 0) }}>
      {runs.map((shown, column) => (
        <div key={shown.index}>
          <h3>
            <Swatch {...shown.variant} />
            {shown.run.name} {shown.variant.runs.length > 1 && <small>run {shown.run.repeat}</small>}
          </h3>
          {figures(columns[column]!)}
        </div>
      ))}
    </div>
  );
}

function Timelines() {
  const now = view.use();
  const runs = chosenRuns(now).filter(({ hidden }) => !hidden);
  const compares = data.variants.length > 1;
  return (
    <>
      <p class="note">
        Each point covers {formatElapsed(finestBucketSeconds)}. Latencies are of the successful requests sent then.{' '}
        {now.clockTime && 'Times are in UTC. '}
        <span class="hint">
          Drag to zoom, Shift-drag to pan, double-click to reset. Keys: ← → move the cursor, + − zoom, Esc resets.
        </span>
      </p>
      <div class="toolbar">
        {compares && <Key lines={headlinePlot(now).lines} toggles />}
        <ResetZoom />
        <RunMenu />
        {compares && <LayoutSwitch />}
        <StatisticMenu />
        <ClockTime />
        <LogScale />
      </div>
      {now.sideBySide || !compares ? (
        <SideBySide runs={runs} />
      ) : (
        <div class="overlaid">{figures(overlaidPlots(runs, now))}</div>
      )}
    </>
  );
}

function Distribution() {
  return (
    <Figure plot={distributionPlot(view.use())} toggles>
      <RunMenu />
      <LogScale />
    </Figure>
  );
}

/** What goes into each `data-slot` of the markup. */
export const slots = {
  index: IndexLink,
  theme: ThemeSwitch,
  headline: Headline,
  curves: () => <>{figures(curvePlots(view.use()).slice(1), true)}</>,
  flame: FlameGraph,
  label: LabelTimeline,
  timelines: Timelines,
  distribution: Distribution,
};
