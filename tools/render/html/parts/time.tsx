// For each label, a bar of where its time goes in each variant, and its calls.
import { sum } from '../../../model/numbers.js';
import type { Report } from '../../../model/report.js';
import { type Time, timeParts, timePartTitles } from '../../../model/time.js';
import { shortenedAmong } from '../../../text/names.js';
import { bytesInWords, queriesInWords } from '../../../text/report/work.js';
import { counted, duration, list, number, verb } from '../../../text/words.js';
import { styleVariant } from '../../common/looks.js';
import { callsTable, type LabelWork } from '../../tables/calls.js';
import { DataTable } from './data-table.js';
import { Swatch } from './swatch.js';

/** Labels times variants. */
const MOST_BARS = 40;
const LONGEST_LABEL = 120;
/** A smaller part is drawn, and named only when pointed at. */
const NAMED_SHARE = 0.03;

const addUp = (time: Time | undefined) => sum(Object.values(time ?? {}));

function Bar({ time, scaleMs }: { time: Time; scaleMs: number }) {
  const toPercent = (ms: number) => `${((100 * ms) / scaleMs).toFixed(2)}%`;
  return (
    <svg class="bar" width="100%" height="16" aria-hidden="true">
      {timeParts.map(
        (part, index) =>
          time[part] > 0 && (
            <rect
              class={part}
              x={toPercent(sum(timeParts.slice(0, index).map((earlier) => time[earlier])))}
              width={toPercent(time[part])}
              height="16"
            >
              <title>{`${timePartTitles[part]}: ${duration(time[part])}`}</title>
            </rect>
          ),
      )}
    </svg>
  );
}

function Parts({ time }: { time: Time }) {
  const named = timeParts.filter((part) => time[part] > NAMED_SHARE * addUp(time));
  return (
    <>
      {named.map((part) => (
        <span>
          <svg width="9" height="9" aria-hidden="true">
            <rect class={part} width="9" height="9" />
          </svg>
          {timePartTitles[part]} {duration(time[part])}{' '}
        </span>
      ))}
    </>
  );
}

function describeWork({ label, calls }: LabelWork): string {
  const queries = sum(calls.map(({ kind, perRequest }) => (kind === 'query' ? perRequest : 0)));
  const facts = [
    queries > 0 && queriesInWords(number(queries)),
    label?.replyBytes && `${bytesInWords(label.replyBytes.mean)} a reply`,
  ];
  return facts.filter(Boolean).join(', ');
}

function LabelTime({ report, title, sides }: { report: Report; title: string; sides: LabelWork[] }) {
  const scaleMs = Math.max(...sides.map(({ label }) => addUp(label?.time)));
  const table = callsTable(sides);
  return (
    <div class="block label-time">
      <h3>{title}</h3>
      {sides.map((side) => {
        const time = addUp(side.label?.time) > 0 ? side.label?.time : undefined;
        return (
          <div class="variant-time">
            <p>
              <Swatch {...styleVariant(report, side.variant)} />
              {side.variant.name} {time && <b>{duration(addUp(time))}</b>} <small>{describeWork(side)}</small>
            </p>
            <div>
              {time && <Bar time={time} scaleMs={scaleMs} />}
              <p class="parts">{time ? <Parts time={time} /> : 'Its time was not divided in the typical run.'}</p>
            </div>
          </div>
        );
      })}
      {table.rows.length > 0 && <DataTable report={report} name={`Calls of ${title}`} table={table} titleCells />}
    </div>
  );
}

export function Times({ report, labels }: { report: Report; labels: LabelWork[][] }) {
  const shown = labels.slice(0, Math.max(3, Math.floor(MOST_BARS / report.variants.length)));
  const titles = shown.map((sides) => list([...new Set(sides.map(({ name }) => name))]));
  const shorten = shortenedAmong(titles, LONGEST_LABEL);
  const unhooked = [...new Set(report.variants.flatMap(({ extraRun }) => extraRun?.unhooked ?? []))];
  const notes = [
    "A bar is the mean request of the typical run, on the scale of its label's slowest variant.",
    labels.some((sides) => sides.some(({ calls }) => calls.length > 0)) && 'Calls were counted in the extra run.',
    unhooked.length > 0 &&
      `${list(unhooked, 6)} ${verb(unhooked.length, 'have', 'has')} no hook, so such calls are unseen.`,
    labels.length > shown.length && `Left out: ${counted(labels.length - shown.length, 'label')}. --json has all.`,
  ];
  return (
    <>
      <p class="note">{notes.filter(Boolean).join(' ')}</p>
      {shown.map((sides, index) => (
        <LabelTime report={report} title={shorten(titles[index]!)} sides={sides} />
      ))}
    </>
  );
}
