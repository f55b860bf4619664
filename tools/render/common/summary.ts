// What the page's first screen, the terminal and the Markdown all say before their figures.
import { defaultChecks } from '../../model/changes.js';
import { placeInWords } from '../../model/culprit-words.js';
import { limits } from '../../model/limits.js';
import type { Report } from '../../model/report.js';
import { clip, countWords, firstSentences, shortenName } from '../../text/report/brief.js';
import { list, named, percent } from '../../text/words.js';
import { explain } from './explanation.js';
import { allRuns, groupedBy, nameRuns } from './runs.js';
import { linkToLine } from './source.js';
import { failedShare, findTrouble, listGated } from './trouble.js';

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
const MOST_GATE_WORDS = 50;
const MOST_CAUTION_WORDS = 35;

type Gated = Pick<Report, 'gate' | 'verdict' | 'variants' | 'against'>;

/** All that failed it, since the answer has room for only the gravest. The check "no leak" finds "a leak". */
function describeMisses(report: Gated): string {
  const results = listGated(report).flatMap(({ budgetResults }) => budgetResults);
  const missed = new Set(results.flatMap(({ budget, outcome }) => (outcome === 'missed' ? budget : [])));
  const checks = Object.values<string>(defaultChecks).filter((check) => missed.has(check));
  const found = checks.map((check) => check.replace('no more', 'more').replace(/^no /, 'a '));
  const budgets = [...missed].flatMap((budget) => (checks.includes(budget) ? [] : shortenName(budget, 6, [...missed])));
  return [found.length > 0 && `It found ${list(found, Infinity)}.`, budgets.length > 0 && `Missed: ${list(budgets)}.`]
    .filter(Boolean)
    .join(' ');
}

/** The first reason why it cannot be judged. The answer may have named its budget, or given all of it. */
function describeDoubt({ gate, verdict, variants, against }: Gated): string {
  const [reason = ''] = gate!.reasons;
  const results = variants.flatMap(({ budgetResults }) => budgetResults);
  const result = results.find(({ message }) => reason.endsWith(`: ${message}`));
  const isPlain = (against ?? variants.length === 1) && Object.values<unknown>(defaultChecks).includes(result?.budget);
  const text = result && (isPlain || verdict.text.includes('cannot be judged on')) ? result.message : reason;
  if (verdict.text.includes(text.slice(0, 30))) return '';
  return firstSentences(text, 30) || 'The budgets and warnings say why.';
}

export function stateGate(report: Gated): Statement[] {
  const { gate, against } = report;
  if (!gate) return [];
  const { outcome, variants, note } = gate;
  const sentences = [
    outcome === 'missed' && describeMisses(report),
    outcome === 'unknown' && describeDoubt(report),
    !against && variants.length > 0 && `It judges only ${list(variants.map(named))}.`,
    note,
  ];
  return [{ ...gateLooks[outcome], text: firstSentences(sentences.filter(Boolean).join(' '), MOST_GATE_WORDS) }];
}

/** The variants that lost a notable share of their requests, the worst first. */
export function stateFailures({ variants }: Pick<Report, 'variants'>): Statement[] {
  const shares = variants
    .map((variant) => ({ name: variant.name, share: failedShare(variant) }))
    .filter(({ share }) => share >= limits.notableLoss)
    .sort((a, b) => b.share - a.share)
    .map(({ name, share }, index) => {
      const amount = index === 0 ? `${percent(share)} of requests failed` : percent(share);
      return variants.length > 1 ? `${amount} in ${named(name)}` : amount;
    });
  return shares.length > 0 ? [{ title: 'Failures', tone: 'bad', text: `${list(shares, 4)}.` }] : [];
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

/** The validity, and why runs are missing as far as there is room. The answer has told which they are. */
function stateCautions(report: Report): Statement[] {
  const { validity, verdict } = report;
  const isNews = (text: string) => !verdict.text.includes(text.replace(/\.$/, ''));
  const [gravest, ...others] = validity.text.split('; ');
  const doubt =
    others.length > 0 && countWords(validity.text) > 25 ? `${gravest}; more in the warnings.` : validity.text;
  const missing = shortfalls(report).filter(({ text }) => isNews(text.split(': ').at(-1)!));
  if (validity.level === 'ok')
    return missing.slice(0, 1).map((one) => ({ ...one, text: clip(one.text, MOST_CAUTION_WORDS) }));
  let text = isNews(doubt) ? clip(doubt, MOST_CAUTION_WORDS) : '';
  for (const one of missing) {
    const longer = `${text} ${one.title}: ${one.text}`.trim();
    if (countWords(longer) <= MOST_CAUTION_WORDS && !one.text.includes('\n')) text = longer;
  }
  return text ? [{ ...validityLooks[validity.level], text }] : [];
}

export function summarize(report: Report): Summary {
  const answer = report.verdict.text;
  const trouble = findTrouble(report);
  const { why, site, role, remedy } = trouble ? explain(trouble, answer) : {};
  const place = site && placeInWords(site);
  const lines = [
    { title: 'Why', text: why },
    { title: 'Where', text: place && role ? `${place} ${role}` : place, href: site && linkToLine(report.source, site) },
    { title: 'Try', text: remedy },
    // The answer and the lines above are about all changes since the ref.
    { title: 'That commit alone', text: report.against?.bisect?.effect },
  ].flatMap(({ title, text, href }) => (text ? { title, text, ...(href && { href }) } : []));
  return { gate: stateGate(report)[0], answer, subject: trouble?.variant.name, lines, cautions: stateCautions(report) };
}

/** The lines, of which the first names its variant where the reader could mistake it. */
export function nameSubject({ lines, subject }: Summary, { variants, against }: Report): Statement[] {
  const isUnclear = subject !== undefined && variants.length > 1 && !against;
  return lines.map((line, index) =>
    isUnclear && index === 0 ? { ...line, title: `${line.title} (${subject})` } : line,
  );
}
