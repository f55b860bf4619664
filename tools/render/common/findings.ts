// The findings, and what else the terminal and the Markdown have to add to the summary.
import { changeIn } from '../../model/changes.js';
import { placeInWords } from '../../model/culprit-words.js';
import { findingInWords } from '../../model/finding-kinds.js';
import type { Finding } from '../../model/findings.js';
import type { Report } from '../../model/report.js';
import { counted, named, rate } from '../../text/words.js';
import { describeErrors, explain } from './explanation.js';
import { appliedLoads, explainedRuns, factInWords, groupedBy, isSearch, typicalRuns } from './runs.js';
import { shortfalls, type Statement, type Summary } from './summary.js';
import { findTrouble } from './trouble.js';

const looks: Record<string, Omit<Statement, 'text'>> = {
  'connection-leak': { title: 'Connections leak', tone: 'bad' },
  'label-failing': { title: 'Failing', tone: 'bad' },
  'label-gone': { title: 'Gone', tone: 'bad' },
  'failure-stretch': { title: 'Failing for a time', tone: 'bad' },
  'label-slower': { title: 'Slower', tone: 'bad' },
  'more-queries': { title: 'More queries', tone: 'caution' },
  'memory-growth': { title: 'Memory grows', tone: 'bad' },
  'larger-reply': { title: 'Larger reply', tone: 'caution' },
  drift: { title: 'Drift', tone: 'caution' },
  'tail-rise': { title: 'Slow tail', tone: 'caution' },
  'function-grew': { title: 'Code that grew', tone: 'caution' },
  'label-faster': { title: 'Faster', tone: 'good' },
};

function ofVariant({ variants }: Report, name: string, text: string): string {
  return variants.length > 1 ? `In ${named(name)}: ${text}` : text;
}

export function findingStatement({ variants }: Report, finding: Finding): Statement {
  return { ...(looks[finding.kind] ?? { title: 'Finding' }), text: findingInWords(finding, variants.length > 1) };
}

/** That a variant's only label is faster or slower than in the first variant, or that all of its requests fail, the table already says. */
function repeatsTable({ variants, comparisons }: Report, { kind, variant, change }: Finding): boolean {
  const own = variants.find(({ name }) => name === variant);
  if (kind === 'label-failing') return own?.overview?.successRate === 0;
  const isWorse = comparisons.some((one) => one.variant === variant && changeIn(one, one.metric)?.verdict === 'worse');
  const isShown = kind === 'label-faster' || (kind === 'label-slower' && isWorse);
  return isShown && own?.labels.length === 1 && change?.against !== null;
}

/** Those that neither the summary nor the table tells. Only of a label's change does the answer always give the size. */
export function listUntoldFindings(report: Report): Finding[] {
  const trouble = findTrouble(report);
  const told = (trouble && explain(trouble, report.verdict.text).findings) ?? [];
  return (report.findings ?? []).filter(
    (one) =>
      !(one.isInVerdict && one.kind.startsWith('label-')) &&
      !report.verdict.text.includes(one.headline) &&
      !told.includes(one) &&
      !repeatsTable(report, one),
  );
}

/** The gravest of them. What several variants share is said once. */
export function listOtherFindings(report: Report, most: number): Statement[] {
  const findings = listUntoldFindings(report);
  const shown = groupedBy(findings, ({ kind, label }) => JSON.stringify([kind, label]))
    .slice(0, most)
    .map(([, [gravest]]) => findingStatement(report, gravest!));
  const more = findings.length - shown.length;
  if (more > 0) shown.at(-1)!.text += ` The page lists ${counted(more, 'more finding')}.`;
  return shown;
}

/** The errors, the other variants' causes, the missing runs and the load, as far as the summary leaves them out. */
export function listNotes(report: Report, { answer, subject, lines, cautions }: Summary): Statement[] {
  const said = [answer, ...[...lines, ...cautions].map(({ text }) => text)].join(' ');
  const [errors] = typicalRuns(report)
    .sort((a, b) => b.run.summary.failed - a.run.summary.failed)
    .map(({ variant, run }) => ({ name: variant.name, text: describeErrors(run, said) }))
    .filter(({ text }) => !said.includes(text));
  const causes = groupedBy(explainedRuns(report), ({ run: { diagnoses, culprits } }) => {
    const hasCause = culprits?.[0]?.function ?? (diagnoses[0]?.cause ?? 'none') !== 'none';
    return hasCause ? `${diagnoses[0]?.headline} ${culprits?.[0]?.function}` : null;
  })
    .filter(([, alike]) => !alike.some(({ variant }) => variant.name === subject))
    .map(([, [first]]) => {
      const { diagnoses, culprits } = first!.run;
      const place = culprits?.[0] && placeInWords(culprits[0]);
      const miss = first!.variant.capacity?.firstMiss;
      const when = miss ? ` at ${rate(miss.ratePerSecond)}` : '';
      return ofVariant(report, first!.variant.name, `${diagnoses[0]?.headline}${when}${place ? `, at ${place}` : ''}.`);
    });
  return [
    ...(errors ? [{ title: 'Errors', text: ofVariant(report, errors.name, errors.text) }] : []),
    ...causes.slice(0, 2).map((text) => ({ title: 'Also seen', text })),
    ...shortfalls(report).filter(({ text }) => !said.includes(text)),
    // After a capacity search, the load would only repeat each variant's capacity.
    ...(isSearch(report) ? [] : appliedLoads(report)).map((load) => ({ title: 'Load', text: factInWords(load) })),
  ];
}
