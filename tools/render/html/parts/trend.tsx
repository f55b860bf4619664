import type { Listing, Trend } from '../../../model/listing.js';
import { metricInWords } from '../../../model/metrics.js';
import { formatInstant } from '../../../text/format.js';
import { describeSource, shortCommit } from '../../common/source.js';

const [WIDTH, HEIGHT] = [620, 170];
const PLOT = { left: 56, right: WIDTH - 28, top: 14, bottom: HEIGHT - 36 };
const MOST_TICKS = 7;
const CROSS = 'm-4 -4l8 8m0 -8l-8 8';

const formatStart = ({ report }: Listing): string =>
  report.startedAt ? formatInstant(report.startedAt) : 'an unknown time';
const nameBatch = (batch: Listing): string =>
  [formatStart(batch), batch.report.source && describeSource(batch.report.source)].filter(Boolean).join(', ');

const linkTo = ({ href }: Listing) => (href ? `./${href}` : undefined);

/** Nothing in the repository explains a step between two batches of one commit. */
function isSameCode(...batches: Listing[]): boolean {
  const [before, after] = batches.map(({ report: { source } }) => source?.hasChanges === false && source.commit);
  return Boolean(before) && before === after;
}

/** A chart that needs no script. Batches stand at even distances, and each point leads to its report. */
export function trendChart({ variant, conditions, metric, points, earlier, steps }: Trend) {
  const inWords = (value: number): string => metricInWords(metric, value);
  const highest = Math.max(...points.map(({ value }) => value ?? 0)) || 1;
  const x = (index: number): number =>
    Math.round(PLOT.left + 12 + ((PLOT.right - PLOT.left - 12) * index) / (points.length - 1));
  const y = (value: number): number => Math.round(PLOT.bottom - ((PLOT.bottom - PLOT.top) * value) / highest);
  const pickTone = ({ before, after }: Trend['steps'][number]): string =>
    after > before === metric.higherIsBetter ? 'good' : 'bad';
  const tickEvery = Math.ceil(points.length / MOST_TICKS);
  const missing = points.findLast(({ value }) => value === null);
  const findBefore = (index: number) => points.slice(0, index).findLast(({ flaw }) => !flaw)!.batch;
  return (
    <figure class="trend">
      <figcaption>
        {metric.name} of {variant}
      </figcaption>
      <p class="note">
        {conditions}
        {earlier > 0 && `. Left out: the ${earlier} earliest of ${earlier + points.length} batches.`}
      </p>
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`}>
        {[0, highest / 2, highest].map((value) => (
          <g>
            <path class="grid" d={`M${PLOT.left} ${y(value)}H${PLOT.right}`} />
            <text x={PLOT.left - 6} y={y(value) + 4} text-anchor="end">
              {inWords(value)}
            </text>
          </g>
        ))}
        {steps.map((step) => (
          <path class={`step ${pickTone(step)}`} d={`M${x(step.index)} 0V${PLOT.bottom}`} />
        ))}
        <polyline
          points={points.flatMap(({ value, flaw }, index) => (flaw ? [] : `${x(index)},${y(value!)}`)).join(' ')}
        />
        {points.map(({ batch, value, flaw }, index) => (
          <a href={linkTo(batch)}>
            <title>{`${value === null ? 'No figure' : inWords(value)}${flaw ? ` (${flaw})` : ''}: ${nameBatch(batch)}`}</title>
            {value === null ? (
              <path class="cross bad" d={`M${x(index)} ${PLOT.top}${CROSS}`} />
            ) : (
              <circle class={flaw ? 'bad' : undefined} cx={x(index)} cy={y(value)} r="4" />
            )}
            {(points.length - 1 - index) % tickEvery === 0 &&
              [batch.report.startedAt?.slice(5, 10), shortCommit(batch.report.source?.commit ?? '')].map(
                (text, row) => (
                  <text x={x(index)} y={PLOT.bottom + 17 + 13 * row} text-anchor="middle">
                    {text}
                  </text>
                ),
              )}
          </a>
        ))}
      </svg>
      {points.some(({ value, flaw }) => flaw && value !== null) && (
        <p class="note">A red point lost over 5% of its load or was not wholly recorded, so its figure may flatter.</p>
      )}
      {missing && (
        <p class="status bad">
          <b>No figure</b>
          <span>
            The last batch with a cross {missing.flaw}: <a href={linkTo(missing.batch)}>{nameBatch(missing.batch)}</a>.
          </span>
        </p>
      )}
      {steps.map((step) => (
        <p class={`status ${pickTone(step)}`}>
          <b>Step</b>
          <span>
            From {inWords(step.before)} to {inWords(step.after)} at{' '}
            <a href={linkTo(points[step.index]!.batch)}>{nameBatch(points[step.index]!.batch)}</a>.
            {isSameCode(findBefore(step.index), points[step.index]!.batch) && ' The batch before had the same commit.'}
            {points.slice(step.index + 1).every(({ flaw }) => flaw) && ' No later batch has confirmed it yet.'}
          </span>
        </p>
      ))}
    </figure>
  );
}
