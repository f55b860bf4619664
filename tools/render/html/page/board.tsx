// The charts of the first screen: three on one time axis under one legend, and what explains them at their side.
import { useState } from 'preact/hooks';
import type { Bars, Tile } from '../../common/page-data.js';
import type { Line, Plot } from '../../common/plot.js';
import { answerPlot, serverPlots, stackedPlots } from './board-plots.js';
import { ClockTime, LogScale, ResetZoom, RunMenu, StatisticMenu } from './controls.js';
import { data } from './data.js';
import { Canvas, SaveButton } from './figure.js';
import { Key } from './key.js';
import { cursor, view } from './state.js';

const MOST_NAMES = 8;
const storedBaseline = { shortName: 'baseline', color: 'axis' };

const findLook = (variant: number | null) => (variant === null ? storedBaseline : data.variants[variant]!);

/** The legend has the names. Here they are for a pointer and a screen reader. */
function Figure({ text, variant }: { text: string; variant: number | null }) {
  const look = findLook(variant);
  if (variant === null) return <span>{text} baseline</span>;
  return (
    <span title={look.shortName}>
      {data.variants.length > 1 && (
        <i role="img" aria-label={look.shortName} style={{ color: `var(--color-${look.color})` }} />
      )}
      {text}
    </span>
  );
}

function KeyFigures({ tile: { figure, against, isBad, note } }: { tile: Tile }) {
  return (
    <>
      <p class={isBad ? 'figure own bad' : 'figure own'}>
        <Figure text={figure} variant={data.board.focus} />
      </p>
      {against && (
        <p class="figure">
          <Figure text={against} variant={data.board.against} />
        </p>
      )}
      {note && <p class="figure remark bad">{note}</p>}
    </>
  );
}

/** The values under the cursor, in the half of the chart that it is not in. */
function Readout({ plot, spoken }: { plot: Plot; spoken: boolean }) {
  const seconds = cursor.use();
  const { fromSeconds, toSeconds } = view.get();
  const side = seconds === null ? 'idle' : seconds > (fromSeconds + toSeconds) / 2 ? 'left' : 'right';
  return (
    <div class={`readout ${side}`}>
      {seconds !== null && <Key lines={plot.lines} unit={plot.unit} spoken={spoken} />}
    </div>
  );
}

function Panel({ plot, tile }: { plot: Plot; tile?: Tile }) {
  const [focused, setFocused] = useState(false);
  const points = plot.lines.flatMap((line) => line.points);
  const isBlank = points.every(({ y }) => y === null) && view.get().hiddenVariants.length === 0;
  const isFlat = isBlank || (tile === data.board.errors && !points.some(({ y }) => y));
  return (
    <figure class={isFlat ? 'flat' : undefined}>
      <figcaption>
        <span>
          {plot.title} <small>{[tile?.meaning, plot.timing].filter(Boolean).join(', ')}</small>
        </span>
        {tile && <KeyFigures tile={tile} />}
        <SaveButton plot={plot} />
      </figcaption>
      <Canvas plot={plot} onFocusChange={setFocused}>
        {isBlank && <p class="blank">{tile?.whyBlank}</p>}
        {tile && <Readout plot={plot} spoken={focused} />}
      </Canvas>
    </figure>
  );
}

function BarChart({ title, note, rows, leftOut }: Bars) {
  const most = Math.max(...rows.flatMap(({ bars }) => bars.map(({ value }) => value))) || 1;
  return (
    <figure class="bars">
      <figcaption>
        <span>
          {title} <small>{[note, leftOut > 0 && `${leftOut} more below`].filter(Boolean).join('; ')}</small>
        </span>
      </figcaption>
      <dl>
        {rows.map(({ name, isBad, bars }) => (
          <div class={isBad ? 'bad' : undefined}>
            <dt title={name}>{name}</dt>
            {bars.map(({ variant, value, text, paleFrom = value }) => (
              <dd title={findLook(variant).shortName}>
                <i
                  style={{
                    '--share': value / most,
                    '--solid': `${(100 * paleFrom) / (value || 1)}%`,
                    color: `var(--color-${findLook(variant).color})`,
                  }}
                />
                {text} {variant === null && name === rows[0]!.name && <small>baseline</small>}
              </dd>
            ))}
          </div>
        ))}
      </dl>
    </figure>
  );
}

/** Of many variants it names those that the figures are of, and the others on request. */
function Legend({ lines }: { lines: Line[] }) {
  const [isOpen, setOpen] = useState(false);
  const others = lines.length > MOST_NAMES ? lines.filter(({ emphasis }) => emphasis === 'faint') : [];
  const leading = lines.filter((line) => !others.includes(line));
  return (
    <div class="legend">
      <Key lines={isOpen || view.get().printing ? [...leading, ...others] : leading} toggles />
      {others.length > 0 && (
        <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? 'Fewer' : `${others.length} more`}
        </button>
      )}
    </div>
  );
}

export function Board() {
  const now = view.use();
  const stacked = stackedPlots(now);
  const curve = answerPlot(now);
  const side = [
    ...data.board.bars.map((bars) => <BarChart {...bars} />),
    ...(curve ? [<Panel key="curve" plot={curve} />] : []),
    ...serverPlots(now).map((each) => <Panel key={each.tile.series} {...each} />),
  ];
  return (
    <div class="board">
      <Legend lines={stacked[0]!.plot.lines} />
      <div class="controls">
        <ResetZoom />
        <RunMenu />
        <StatisticMenu />
        <ClockTime />
        <LogScale />
      </div>
      <div class="stack">
        {stacked.map((each) => (
          <Panel {...each} />
        ))}
      </div>
      {side.length > 0 && <div class="side">{side}</div>}
    </div>
  );
}
