import { menu, ResetZoom } from './controls.js';
import { data } from './data.js';
import { Figure } from './figure.js';
import { change, view } from './state.js';
import { chosenRuns } from './time-lines.js';
import { chosenLatency, markedPlot } from './time-plots.js';

/** The first chart again, for the requests of one label. */
export function LabelTimeline() {
  const now = view.use();
  const runs = chosenRuns({ ...now, repeat: null }).flatMap((shown) => {
    const own = shown.run.labels[now.label];
    return own ? { ...shown, run: { ...shown.run, ...own } } : [];
  });
  // A label has only these two.
  const statistic = now.statistic === 'p50' ? 'p50' : 'p95';
  const title = `${statistic} of one label in the typical run, by time sent`;
  const plot = { ...markedPlot(chosenLatency({ ...now, statistic }), runs), title, limit: undefined };
  const options = data.labels.map(({ name }, index): [string, number] => [name, index]);
  return (
    <>
      <Figure plot={plot} toggles>
        <ResetZoom />
        {menu('Label to draw', options, now.label, (label) => change({ label }))}
      </Figure>
      {data.labelsLeftOut && <p class="note">{data.labelsLeftOut}</p>}
    </>
  );
}
