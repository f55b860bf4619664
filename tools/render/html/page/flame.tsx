import { useState } from 'preact/hooks';
import { placeInWords } from '../../../model/culprit-words.js';
import { limits } from '../../../model/limits.js';
import { formatElapsed } from '../../../text/durations.js';
import { counted, duration, named, percent } from '../../../text/words.js';
import {
  buildFlame,
  compareSite,
  measureSite,
  widenToBacklog,
  type Flame,
  type FlameNode,
} from '../../common/flame.js';
import { button, menu, ResetZoom } from './controls.js';
import { data, profiled } from './data.js';
import { change, view } from './state.js';

const NARROWEST_SHARE = 0.004;

/** A variant in the zoomed time, and in the time that its figures for each request are taken from. */
interface Side {
  name: string;
  flame: Flame;
  basis: Flame;
}

interface Graph {
  side: Side;
  other: Side | undefined;
  /** The way from the root to the frame that fills the width. */
  focus: string[];
  setFocus(path: string[]): void;
  setTold(text: string): void;
}

const hasEnough = ({ basis }: Side) => basis.served >= limits.fewestRequests;
const describeTime = ({ fromSeconds, toSeconds }: Flame) =>
  `from ${formatElapsed(fromSeconds)} to ${formatElapsed(toSeconds)}`;

function styleNode({ site, frame, threadMs }: FlameNode, { side, other }: Graph) {
  const { flame, basis } = side;
  const callers = threadMs < measureSite(site, flame) ? ' from all callers' : '';
  const time = hasEnough(side) ? `, ${duration(measureSite(site, basis) / basis.served)} a request${callers}` : '';
  const text = `${placeInWords(frame)}: ${percent(threadMs / flame.root.threadMs)}${time}`;
  if (!other) return { text, color: frame.own ? '1' : 'axis', strength: 0.5 };
  const { ms, otherMs, isOfFunction } = compareSite(site, basis, other.basis);
  const whole = isOfFunction ? `; all lines of the function ${duration(ms)}` : '';
  return {
    text: `${text}${whole} against ${otherMs > 0 ? duration(otherMs) : 'none'}`,
    color: ms > otherMs ? 'bad' : '0',
    strength: (0.4 * Math.abs(ms - otherMs)) / Math.max(ms, otherMs),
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

function Tree({ side, other }: Pick<Graph, 'side' | 'other'>) {
  const [focus, setFocus] = useState<string[]>([]);
  const [told, setTold] = useState('Point at a frame to read it, and press it to widen it and show the narrowest.');
  if (side.flame.root.threadMs === 0) return <p>No thread was seen at work in this time.</p>;
  return (
    <>
      <div class="flame">
        <Branch node={side.flame.root} path={[]} share={1} graph={{ side, other, focus, setFocus, setTold }} />
      </div>
      <p class="note hint">{told}</p>
    </>
  );
}

/** Why the two cannot be compared in this time, if they cannot. */
function findObstacle(sides: Side[]): string | undefined {
  const [short, idle] = [sides.find((side) => !hasEnough(side)), sides.find(({ flame }) => flame.root.threadMs === 0)];
  if (short) return `${short.name} served ${counted(short.basis.served, 'request')} in this time, which is too few`;
  return idle && `no thread of ${idle.name} was seen at work in this time`;
}

function describeServed({ name, flame, basis }: Side): string {
  const share = basis.unserved / (basis.served + basis.unserved);
  const isWider = describeTime(basis) !== describeTime(flame);
  return [
    `the ${counted(basis.served, 'request')} that ${name} served`,
    isWider && `${describeTime(basis)}, which takes in its backlog`,
    share >= limits.notableLoss && `(not the ${percent(share)} that it turned away or never answered)`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function FlameGraph() {
  const now = view.use();
  const against = now.flameAgainst === now.flame ? null : now.flameAgainst;
  const sides = (against === null ? [now.flame] : [now.flame, against]).map((index): Side => {
    const { shortName, runs } = data.variants[index]!;
    const stacks = runs[0]!.stacks!;
    const basis = buildFlame(stacks, data.frames, widenToBacklog(stacks, now));
    return { name: named(shortName), flame: buildFlame(stacks, data.frames, now), basis };
  });
  const side = sides[0]!;
  const obstacle = against === null ? data.flame?.whyAlone : findObstacle(sides);
  const other = obstacle ? undefined : sides[1];
  const divisors = (other ? sides : [side]).filter(hasEnough).map(describeServed);
  const listVariants = (words: string) =>
    profiled.map(([, index]): [string, number] => [words + data.variants[index]!.shortName, index]);
  const others: [string, number | null][] = [
    ['No comparison', null],
    ...listVariants('against ').filter(([, index]) => index !== now.flame),
  ];
  // Choosing the other side turns the comparison round.
  const choose = (index: number) => change({ flame: index, ...(index === against && { flameAgainst: now.flame }) });
  return (
    <figure>
      <figcaption>
        <span>
          Thread time of {side.name}, {describeTime(side.flame)} of the typical run
        </span>
        <ResetZoom />
        {profiled.length > 1 && menu('Variant to draw', listVariants(''), now.flame, choose)}
        {profiled.length > 1 &&
          menu('Variant to compare with', others, against, (flameAgainst) => change({ flameAgainst }))}
        {button('All frames', () => change({ allFrames: !now.allFrames }), now.allFrames)}
      </figcaption>
      <p class="note">
        {obstacle && <b>Nothing to compare: {obstacle}. </b>}A function stands above those that it calls, as wide as its
        share of the time, blocked or computing.{' '}
        {other ? `Red takes longer for each request than in ${other.name}, and blue less.` : 'Your own code is orange.'}{' '}
        {divisors.length > 0 && `Times are divided by ${divisors.join(', and ')}.`}
      </p>
      <Tree key={now.flame} side={side} other={other} />
    </figure>
  );
}
