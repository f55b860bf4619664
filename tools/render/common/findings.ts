// What stands under the verdict: the findings, and the lines of code that are to blame.
import { culpritInWords, exceptionInWords, placeInWords } from '../../model/culprit-words.js';
import { findingInWords } from '../../model/finding-kinds.js';
import { namesCulprit } from '../../model/names-culprit.js';
import type { Finding } from '../../model/findings.js';
import type { Report } from '../../model/report.js';
import { counted, named } from '../../text/words.js';
import { explainedRuns, groupedBy } from './runs.js';
import type { Statement } from './summary.js';

const looks: Record<string, Omit<Statement, 'text'>> = {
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
const MOST_FINDINGS = 5;
const MOST_CULPRITS = 2;
const MOST_ROWS_WITH_ROOM = 8;

function ofVariant({ variants }: Report, name: string, text: string): string {
  return variants.length > 1 ? `In ${named(name)}: ${text}` : text;
}

export function findingStatement({ variants }: Report, finding: Finding): Statement {
  return { ...(looks[finding.kind] ?? { title: 'Finding' }), text: findingInWords(finding, variants.length > 1) };
}

/** That a variant's only label is faster than in the first variant, or that all of its requests fail, the table already says. */
function repeatsTable({ variants }: Report, { kind, variant, change }: Finding): boolean {
  const own = variants.find(({ name }) => name === variant);
  if (kind === 'label-failing') return own?.overview?.successRate === 0;
  return kind === 'label-faster' && own?.labels.length === 1 && change?.against !== null;
}

/** The call or the pool that grew is no news once the verdict has blamed its line. */
function repeatsCulprit({ verdict }: Report, { kind, call }: Finding): boolean {
  const site = kind === 'function-grew' && call && placeInWords(call);
  return typeof site === 'string' && verdict.text.includes(site);
}

/** The gravest findings, top culprits and a remedy, but for what the verdict has said word for word. */
export function underVerdict(report: Report): Statement[] {
  const isNews = (text: string) => !report.verdict.text.includes(text);
  const findings = (report.findings ?? []).filter(
    (one) => !one.isInVerdict && isNews(one.headline) && !repeatsTable(report, one) && !repeatsCulprit(report, one),
  );
  // A long table leaves room for little, and what several variants share is said once.
  const isCrowded = report.variants.length > MOST_ROWS_WITH_ROOM;
  const alike = groupedBy(findings, ({ kind, label }) => JSON.stringify([kind, label]));
  const shown = alike
    .slice(0, isCrowded ? 1 : MOST_FINDINGS)
    .map(([, [gravest]]) => findingStatement(report, gravest!));
  const more = findings.length - shown.length;
  if (more > 0) shown.at(-1)!.text += ` The page lists ${counted(more, 'more finding')} under Diagnosis.`;
  if (isCrowded) return shown;
  const slowestFirst = explainedRuns(report).sort(
    (a, b) => (b.variant.overview?.p95Ms ?? 0) - (a.variant.overview?.p95Ms ?? 0),
  );
  type Explained = (typeof slowestFirst)[number];
  const sayForEach = (readText: (run: Explained['run']) => string | undefined, most: number, toldBy: Finding[] = []) =>
    slowestFirst
      .flatMap(({ variant, run }) => {
        const text = readText(run);
        return text ? { variant, run, text } : [];
      })
      .slice(0, most)
      .filter(({ variant, run, text }) => isNews(text) && !namesCulprit(toldBy, variant.name, run.culprits?.[0]))
      .map(({ variant, text }) => ofVariant(report, variant.name, text));
  const culprits = sayForEach(
    ({ culprits }) => culprits?.[0] && culpritInWords(culprits[0]),
    MOST_CULPRITS,
    report.findings,
  );
  // The finding of a loop has its own remedy.
  const loops = report.findings?.filter(({ kind, call }) => kind === 'more-queries' && call?.repeated);
  return [
    ...shown,
    ...culprits.map((text) => ({ title: 'Code', tone: 'caution' as const, text })),
    ...sayForEach(exceptionInWords, 1).map((text) => ({ title: 'Log', tone: 'caution' as const, text })),
    ...sayForEach(({ diagnoses }) => diagnoses[0]?.remedy, 1, loops).map((text) => ({ title: 'Try', text })),
  ];
}
