import { Chart } from 'chart.js';
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { formatElapsed } from '../../../text/durations.js';
import { annotations, marksHeight } from './annotations.js';
import { chartContent, type LineChart } from './chart.js';
import { formatClock, shownClock } from './clock.js';
import { finestBucketSeconds, wholeSeconds } from './data.js';
import { Key } from './key.js';
import { steerTimeline } from './keyboard.js';
import { plotName, unitsOnAxis, type Plot } from '../../common/plot.js';
import { savePng } from './png.js';
import { cursor, pointAt, view, zoomTo } from './state.js';

function CursorLine({ chart, plot }: { chart: LineChart; plot: Plot }) {
  const seconds = cursor.use();
  const { fromSeconds, toSeconds } = view.get();
  if (seconds === null || seconds < fromSeconds || seconds > toSeconds) return null;
  const { left, top, width, height } = chart.chartArea;
  const share = (seconds - fromSeconds) / (toSeconds - fromSeconds);
  const clock = shownClock(plot, view.get());
  const bucket = [-0.5, 0.5]
    .map((side) => seconds + side * finestBucketSeconds)
    .map((at) => (clock ? formatClock(clock.originSeconds + at, 1) : formatElapsed(at)));
  return (
    <div class="cursor" style={{ left: `${left + share * width}px`, top: `${top}px`, height: `${height}px` }}>
      <span style={{ translate: `${-100 * share}%` }}>{bucket.join(' to ')}</span>
    </div>
  );
}

function useChart(plot: Plot) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const plotNow = useRef(plot);
  const [chart, setChart] = useState<LineChart>();
  useLayoutEffect(() => {
    plotNow.current = plot;
    const content = chartContent(plot, view.get());
    if (chart) Object.assign(chart, content).update();
    else
      setChart(new Chart(canvas.current!, { type: 'line', ...content, plugins: [annotations(() => plotNow.current)] }));
  }, [plot]);
  useLayoutEffect(() => () => chart?.destroy(), [chart]);
  return { canvas, chart };
}

interface CanvasProps {
  plot: Plot;
  onFocusChange: (focused: boolean) => void;
  /** Laid over the chart. */
  children?: ComponentChildren;
}

export function Canvas({ plot, onFocusChange, children }: CanvasProps) {
  const { canvas, chart } = useChart(plot);
  const isTimeline = plot.x === 'time';
  const follow = ({ offsetX }: PointerEvent) => pointAt(chart?.scales.x?.getValueForPixel(offsetX) ?? 0);
  const steering = isTimeline && {
    tabIndex: 0,
    onKeyDown: steerTimeline,
    onPointerMove: follow,
    onPointerDown: follow,
    onPointerLeave: ({ pointerType }: PointerEvent) => pointerType === 'mouse' && cursor.set(null),
    onDblClick: () => zoomTo(0, wholeSeconds),
    onFocus: () => onFocusChange(true),
    onBlur: () => onFocusChange(false),
  };
  return (
    <div class="plot" style={{ '--marks-height': `${marksHeight(plot)}px` }}>
      <canvas ref={canvas} role="img" aria-label={plotName(plot)} {...steering} />
      {isTimeline && chart && <CursorLine chart={chart} plot={plot} />}
      {children}
    </div>
  );
}

export function SaveButton({ plot }: { plot: Plot }) {
  const name = `Save as PNG: ${plotName(plot)}`;
  return (
    <button type="button" class="save" aria-label={name} onClick={() => savePng(plot, view.get())}>
      PNG
    </button>
  );
}

interface Props {
  plot: Plot;
  toggles?: boolean;
  /** Controls beside the title. */
  children?: ComponentChildren;
}

/** A chart with a key of its own. */
export function Figure({ plot, toggles, children }: Props) {
  const [focused, setFocused] = useState(false);
  const hasNames = plot.lines.some(({ label }) => label !== '');
  const key = (
    <Key
      lines={plot.lines}
      failures={plot.failures}
      unit={plot.x === 'time' ? plot.unit : undefined}
      toggles={toggles}
      spoken={focused}
    />
  );
  return (
    <figure>
      <figcaption>
        <span data-subject={plot.subject}>
          {plot.title}{' '}
          <small>{[!unitsOnAxis.includes(plot.unit) && plot.unit, plot.timing].filter(Boolean).join(', ')}</small>
        </span>
        {!hasNames && key}
        {children}
        <SaveButton plot={plot} />
      </figcaption>
      {hasNames && key}
      <Canvas plot={plot} onFocusChange={setFocused} />
    </figure>
  );
}
