// What the terminal, the Markdown and the page's first screen all say beside the table.
import { placeInWords } from '../../model/culprit-words.js';
import { limits } from '../../model/limits.js';
import type { Report } from '../../model/report.js';
import { counted, list, named, percent } from '../../text/words.js';
import { allRuns, appliedLoads, explainedRuns, groupedBy, isSearch, nameRuns, factInWords } from './runs.js';

export interface Statement {
  title: string;
  text: string;
  tone?: 'good' | 'caution' | 'bad';
  /** Where the text leads: a line of code in its repository. */
  href?: string | undefined;
}

export interface Summary {
  /** Its text may be empty. */
  gate?: Statement | undefined;
  answer: string;
  /** The name of the variant that is in trouble, and that the lines are about. */
  subject?: string | undefined;
  /** Why, Where and Try, as far as they are known. */
  lines: Statement[];
  /** What limits trust in the figures. */
  cautions: Statement[];
}

const validityLooks = {
  ok: { title: 'Valid', tone: 'good' },
  caution: { title: 'Caution', tone: 'caution' },
  unreliable: { title: 'Unreliable', tone: 'bad' },
} as const;

const unfinishedLooks = {
  failed: { title: 'Failed', tone: 'bad' },
  partial: { title: 'Partial', tone: 'caution' },
} as const;

const gateLooks = {
  met: { title: 'Gate passed', tone: 'good' },
  missed: { title: 'Gate failed', tone: 'bad' },
  unknown: { title: 'Gate cannot be judged', tone: 'caution' },
} as const;
const MOST_GATE_REASONS = 3;

export function stateGate({ gate }: Pick<Report, 'gate'>): Statement[] {
  if (!gate) return [];
  const { outcome, reasons, variants, note } = gate;
  const more = reasons.length - MOST_GATE_REASONS;
  const sentences = [
    outcome === 'met' && 'Every budget was met.',
    ...reasons.slice(0, MOST_GATE_REASONS),
    more > 0 && `Budgets has ${counted(more, 'more reason')}.`,
    note,
    variants.length > 0 && `The gate judges only ${list(variants.map(named))}.`,
  ];
  return [{ ...gateLooks[outcome], text: sentences.filter(Boolean).join(' ') }];
}

const MOST_REPLY_CHARACTERS = 200;

function commonestReply(variants: Report['variants']): string {
  const [error] = variants.flatMap(({ runs }) => runs.flatMap((run) => run.errors)).sort((a, b) => b.count - a.count);
  const body = error?.firstReply?.body;
  if (!body) return '';
  const shown = body.length > MOST_REPLY_CHARACTERS ? `${body.slice(0, MOST_REPLY_CHARACTERS)}…` : body;
  return ` The first reply that failed with "${error.cause}": ${shown}`;
}

/** The variants that lost a notable share of their requests, the worst first. */
export function stateFailures({ variants }: Pick<Report, 'variants'>): Statement[] {
  const shares = variants
    .map(({ name, overview }) => ({ name, share: overview ? overview.failed / overview.requests : 0 }))
    .filter(({ share }) => share >= limits.notableLoss)
    .sort((a, b) => b.share - a.share)
    .map(({ name, share }, index) => {
      const amount = index === 0 ? `${percent(share)} of requests failed` : percent(share);
      return variants.length > 1 ? `${amount} in ${named(name)}` : amount;
    });
  return shares.length > 0
    ? [{ title: 'Failures', tone: 'bad', text: `${list(shares, 4)}.${commonestReply(variants)}` }]
    : [];
}

/** "Valid" speaks of the measurement. Beside bad news it is not green, which would read as a pass. */
export function stateValidity(report: Pick<Report, 'validity' | 'variants' | 'gate' | 'findings'>): Statement {
  const { level, text } = report.validity;
  const hasBadNews =
    stateFailures(report).length > 0 ||
    Boolean(report.findings?.length) ||
    (report.gate?.outcome ?? 'met') !== 'met' ||
    report.variants.some(({ budget }) => budget === 'missed');
  return level === 'ok' && hasBadNews ? { title: 'Valid measurement', text } : { ...validityLooks[level], text };
}

const joinNames = (variants: { name: string }[]) => variants.map(({ name }) => name).join('; ');

/** What was skipped, cut short or failed, and why: one entry a reason. */
export function shortfalls(report: Report): Statement[] {
  const unfinished = Object.entries(unfinishedLooks).flatMap(([status, look]) => {
    const runs = allRuns(report).filter(({ run }) => run.status === status);
    const byProblem = groupedBy(runs, ({ run }) => run.problem ?? 'No reason was recorded.');
    return byProblem.map(([reason, alike]) => ({ ...look, text: `${nameRuns(report, alike)}: ${reason}` }));
  });
  const skipped = groupedBy(report.variants, ({ skipped }) => skipped);
  return [...unfinished, ...skipped.map(([why, alike]) => ({ title: 'Skipped', text: `${joinNames(alike)}: ${why}` }))];
}

/** The shortfalls, the main cause in each typical run, the load and the validity. */
export function listNotes(report: Report): Statement[] {
  const causes = groupedBy(explainedRuns(report), ({ run: { diagnoses } }) =>
    diagnoses[0]?.cause === 'none' ? null : diagnoses[0]?.headline,
  );
  // After a capacity search, the load would only repeat each variant's capacity.
  const loads = isSearch(report) ? [] : appliedLoads(report);
  return [
    ...stateFailures(report),
    ...shortfalls(report),
    ...causes.map(([why, runs]) => ({
      title: 'Why',
      text: `${why} (${joinNames(runs.map(({ variant }) => variant))})`,
    })),
    ...loads.map((load) => ({ title: 'Load', text: factInWords(load) })),
    stateValidity(report),
  ];
}

export function summarize(report: Report): Summary {
  const troubled = explainedRuns(report).findLast(({ run }) => run.culprits?.length);
  const [main, culprit] = [troubled?.run.diagnoses[0], troubled?.run.culprits?.[0]];
  const lines = Object.entries({ Why: main?.headline, Where: culprit && placeInWords(culprit), Try: main?.remedy });
  return {
    gate: report.gate && { ...gateLooks[report.gate.outcome], text: report.gate.note ?? '' },
    answer: report.verdict.text,
    subject: troubled?.variant.name,
    lines: lines.flatMap(([title, text]) => (text ? { title, text } : [])),
    cautions: report.validity.level === 'ok' ? shortfalls(report).slice(0, 1) : [stateValidity(report)],
  };
}
