import { formatElapsed } from '../../../text/durations.js';
import type { Plot } from '../../common/plot.js';
import { Swatch } from '../parts/swatch.js';
import { Board } from './board.js';
import { ClockTime, IndexLink, LayoutSwitch, LogScale, ResetZoom, RunMenu, ThemeSwitch } from './controls.js';
import { curvePlots, distributionPlot } from './curve-plots.js';
import { data, finestBucketSeconds } from './data.js';
import { Figure } from './figure.js';
import { FlameGraph } from './flame.js';
import { Key } from './key.js';
import { LabelTimeline } from './label.js';
import { view } from './state.js';
import { chosenRuns, styleLine, type ShownRun } from './time-lines.js';
import { overlaidPlots, sideBySidePlots } from './time-plots.js';

function figures(plots: Plot[], toggles = false) {
  return plots.map((plot) => <Figure key={`${plot.title} ${plot.unit}`} plot={plot} toggles={toggles} />);
}

function SideBySide({ runs }: { runs: ShownRun[] }) {
  const columns = sideBySidePlots(runs);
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
        Each point covers {formatElapsed(finestBucketSeconds)}. {now.clockTime && 'Times are in UTC. '}
        <span class="hint">
          Drag to zoom, Shift-drag to pan, double-click to reset. Keys: ← → move the cursor, + − zoom, Esc resets.
        </span>
      </p>
      <div class="toolbar">
        {compares && <Key lines={chosenRuns(now).map((shown) => ({ ...styleLine(shown), points: [] }))} toggles />}
        <ResetZoom />
        <RunMenu />
        {compares && <LayoutSwitch />}
        <ClockTime />
        <LogScale />
      </div>
      {now.sideBySide || !compares ? (
        <SideBySide runs={runs} />
      ) : (
        <div class="overlaid">{figures(overlaidPlots(runs))}</div>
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
  headline: Board,
  curves: () => <>{figures(curvePlots(view.use()).slice(data.board.curve === 'sweep' ? 1 : 0), true)}</>,
  flame: FlameGraph,
  label: LabelTimeline,
  timelines: Timelines,
  distribution: Distribution,
};
