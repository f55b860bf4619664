import { useState } from 'preact/hooks';
import { placeInWords } from '../../../model/culprit-words.js';
import { formatElapsed } from '../../../text/durations.js';
import { duration, percent } from '../../../text/words.js';
import { buildFlame, type Flame, type FlameNode } from '../../common/flame.js';
import { button, menu, ResetZoom } from './controls.js';
import { data, profiled } from './data.js';
import { change, view } from './state.js';

const NARROWEST_SHARE = 0.004;

interface Graph {
  flame: Flame;
  other: Flame | undefined;
  /** The way from the root to the frame that fills the width. */
  focus: string[];
  setFocus(path: string[]): void;
  setTold(text: string): void;
}

function styleNode({ key, frame, threadMs }: FlameNode, { flame, other }: Graph) {
  const text = `${placeInWords(frame)}: ${percent(threadMs / flame.root.threadMs)}`;
  const now = flame.msPerRequest.get(key);
  if (!other?.msPerRequest.size || now === undefined) return { text, color: frame.own ? '1' : 'axis', strength: 0.5 };
  const before = other.msPerRequest.get(key) ?? 0;
  return {
    text: `${text}, ${duration(now)} a request against ${duration(before)}`,
    color: now > before ? 'bad' : '0',
    strength: (0.4 * Math.abs(now - before)) / Math.max(now, before),
  };
}

function Branch({ node, path, share, graph }: { node: FlameNode; path: string[]; share: number; graph: Graph }) {
  const { text, color, strength } = styleNode(node, graph);
  const focused = node.children.get(graph.focus[path.length] ?? '');
  const shareWidth = (child: FlameNode) => (focused ? Number(child === focused) : child.threadMs / node.threadMs);
  const children = [...node.children]
    .filter(([, child]) => share * shareWidth(child) >= NARROWEST_SHARE)
    .sort(([, a], [, b]) => b.threadMs - a.threadMs);
  return (
    <>
      <button
        type="button"
        style={{ background: `color-mix(in srgb, var(--color-${color}) ${100 * strength}%, var(--color-raised))` }}
        onClick={() => graph.setFocus(path)}
        onPointerEnter={() => graph.setTold(text)}
        onFocus={() => graph.setTold(text)}
      >
        <span>{text}</span>
      </button>
      {children.map(([key, child]) => (
        <div key={key} style={{ width: `${100 * shareWidth(child)}%` }}>
          <Branch node={child} path={[...path, key]} share={share * shareWidth(child)} graph={graph} />
        </div>
      ))}
    </>
  );
}

function Tree({ flame, other }: Pick<Graph, 'flame' | 'other'>) {
  const [focus, setFocus] = useState<string[]>([]);
  const [told, setTold] = useState('Point at a frame to read it, and press it to widen it.');
  if (flame.root.threadMs === 0) return <p>No thread was seen at work in this time.</p>;
  return (
    <>
      <div class="flame">
        <Branch node={flame.root} path={[]} share={1} graph={{ flame, other, focus, setFocus, setTold }} />
      </div>
      <p class="note">{told}</p>
    </>
  );
}

export function FlameGraph() {
  const now = view.use();
  const flameFor = (index: number) => buildFlame(data.variants[index]!.runs[0]!, data.frames, now);
  const named = (words: string) =>
    profiled.map(([, index]): [string, number] => [words + data.variants[index]!.shortName, index]);
  const against = now.flameAgainst === now.flame ? null : now.flameAgainst;
  const others: [string, number | null][] = [
    ['No comparison', null],
    ...named('against ').filter(([, index]) => index !== now.flame),
  ];
  return (
    <figure>
      <figcaption>
        <span>
          Where threads spent their time, from {formatElapsed(now.fromSeconds)} to {formatElapsed(now.toSeconds)} of the
          typical run
        </span>
        <ResetZoom />
        {profiled.length > 1 && menu('Variant to draw', named(''), now.flame, (flame) => change({ flame }))}
        {profiled.length > 1 &&
          menu('Variant to compare with', others, against, (flameAgainst) => change({ flameAgainst }))}
        {button('All frames', () => change({ allFrames: !now.allFrames }), now.allFrames)}
      </figcaption>
      <p class="note">
        A function stands above those that it calls, as wide as its share of the time, blocked or computing.{' '}
        {against === null
          ? 'Your own code is orange.'
          : 'Red takes longer for each request than in the other variant, and blue less.'}
      </p>
      <Tree flame={flameFor(now.flame)} other={against === null ? undefined : flameFor(against)} />
    </figure>
  );
}
