import { Swatch } from '../parts/swatch.js';
import { NO_VALUE, formatQuantity } from '../../../text/format.js';
import { duration } from '../../../text/words.js';
import { distinctLines, unitsOnAxis, type Line } from '../../common/plot.js';
import { cursor, toggleVariants, view } from './state.js';

function Reading({ line: { points, bucketSeconds = 1 }, unit }: { line: Line; unit: string }) {
  const seconds = cursor.use();
  const { y: value, allFailed } = (seconds !== null && points[Math.floor(seconds / bucketSeconds)]) || {};
  const shownUnit = unitsOnAxis.includes(unit) ? unit : '';
  const text = value == null ? NO_VALUE : unit === 'ms' ? duration(value) : formatQuantity(value, shownUnit);
  return <b class="reading">{seconds === null ? '' : allFailed ? 'all failed' : text}</b>;
}

interface Props {
  lines: Line[];
  failures?: Line | undefined;
  /** With a unit, each line shows its value under the cursor. */
  unit?: string;
  /** Pressing an entry hides or shows its variant on every chart. */
  toggles?: boolean;
  /** Screen readers speak the values as the cursor moves. */
  spoken?: boolean;
}

export function Key({ lines, failures, unit, toggles, spoken }: Props) {
  const { hiddenVariants } = view.get();
  return (
    <ul class="key" aria-live={spoken ? 'polite' : undefined} aria-atomic={spoken}>
      {[...distinctLines(lines), ...(failures ? [failures] : [])].map((line) => {
        const { variants, label } = line;
        const hidden = variants?.every((index) => hiddenVariants.includes(index));
        const content = (
          <>
            {label && <Swatch {...line} />}
            <span>{label}</span>
            {unit !== undefined && <Reading line={line} unit={line === failures ? '%' : unit} />}
          </>
        );
        if (!toggles || !variants) return !hidden && <li class={line.emphasis}>{content}</li>;
        return (
          <li class={line.emphasis}>
            <button type="button" aria-pressed={!hidden} onClick={() => toggleVariants(variants)}>
              {content}
            </button>
          </li>
        );
      })}
    </ul>
  );
}
