import { cleanRunsOf } from '../../model/metrics.js';
import type { Report, Variant } from '../../model/report.js';
import type { Run } from '../../model/run.js';
import type { WarningRule } from '../../model/warnings.js';
import { list, named } from '../../text/words.js';
import { findCounterpart } from '../compare/pairs.js';
import { leftOutIn, lighterLoadInWords } from '../compare/lighter-load.js';

export interface BatchEvidence {
  /** The sets of variants that ought to have run under the same conditions. */
  fields: readonly Variant[][];
  baseline: Report | null;
}

/** What makes runs comparable, each as text; null where a run does not say, or a search chose its load. */
const conditions = {
  engine: (run) => run.engine,
  machine: ({ machine }) => machine && `${machine.cores} × ${machine.cpu}, ${machine.system}`,
  load: (run, { capacity }) => (capacity ? null : (run.load?.description ?? null)),
  'what counts': leftOutIn,
} satisfies Record<string, (run: Run, variant: Variant) => string | null>;
type Condition = keyof typeof conditions;

function difference(who: string, variants: readonly Variant[], condition: Condition): string | false {
  const texts = variants.flatMap((one) => cleanRunsOf(one).flatMap((run) => conditions[condition](run, one) ?? []));
  const quoted = [...new Set(texts)].map((text) => `"${text}"`);
  return (
    quoted.length > 1 &&
    `${who} differ in ${condition}: ${list(quoted)}. That alone can explain a difference: repeat them under ` +
      `the same conditions.`
  );
}

function lighter(variant: Variant, other: Variant, otherName: string, advice: string): string | null {
  const how = lighterLoadInWords(variant, other);
  return (
    how &&
    `Next to ${otherName}, ${named(variant.name)} ${how}. Either the tests differ, or users who wait for each ` +
      `response sent less to the slower server. ${advice}`
  );
}

const different = (condition: Condition, gist: string): WarningRule<BatchEvidence> => ({
  effect: 'unreliable',
  gist,
  find: ({ fields }) => fields.map((field) => difference('The compared runs', field, condition)).find(Boolean),
});

/** What shows only between variants, the gravest first. */
export const batchWarnings = {
  'different-engine': different('engine', 'the runs used different engines'),
  'different-machine': different('machine', 'the runs were made on different machines'),
  'different-load': different('load', 'the runs had different loads'),
  'baseline-differs': {
    effect: 'caution',
    gist: 'the baseline was measured under other conditions',
    find: ({ fields, baseline }) =>
      fields.flat().flatMap((variant) => {
        const earlier = findCounterpart(variant, fields.flat(), baseline);
        if (!earlier) return [];
        const differs = (condition: Condition) =>
          difference('The baseline and this run', [earlier, variant], condition);
        const isLighter =
          !variant.capacity && lighter(variant, earlier, 'the baseline', 'Repeat the test that made the baseline.');
        return [differs('engine'), differs('machine'), differs('what counts') || differs('load') || isLighter];
      }),
  },
  'unequal-load': {
    effect: 'caution',
    gist: 'the variants were sent different loads',
    find({ fields }) {
      // Bare files do not say what load was planned, so what was sent has to speak.
      const isBare = ({ runs }: Variant) => runs.some((run) => run.load === null);
      const advice = 'Compare runs of one test, at a fixed arrival rate if you can.';
      const against = (variant: Variant, other: Variant) =>
        (isBare(variant) || isBare(other)) && lighter(variant, other, named(other.name), advice);
      return fields.map((field) => field.flatMap((one) => field.map((other) => against(one, other))).find(Boolean));
    },
  },
} satisfies Record<string, WarningRule<BatchEvidence>>;
