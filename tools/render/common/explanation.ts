// Why a variant is in trouble, where in its code, and what to try. None of it repeats the verdict.
import { connectionLeaks } from '../../model/call-faults.js';
import { activityInWords, blameInWords, exceptionInWords } from '../../model/culprit-words.js';
import type { Finding } from '../../model/findings.js';
import { limits } from '../../model/limits.js';
import type { Run } from '../../model/run.js';
import type { Culprit } from '../../model/stacks.js';
import { clip, firstSentences } from '../../text/report/brief.js';
import { shortenStatement } from '../../text/report/statements.js';
import { bytesInWords, growthInWords, LEAK_REMEDY, loopRemedy, queriesInWords } from '../../text/report/work.js';
import { counted, duration, named, number, percent, rate, toldApart, verb } from '../../text/words.js';
import { failedShare, type Trouble } from './trouble.js';

export interface Explanation {
  why?: string | undefined;
  site?: Pick<Culprit, 'function' | 'file' | 'line'> | undefined;
  /** What the site has to do with it, where it may not be the line to change. */
  role?: string | undefined;
  remedy?: string | undefined;
  /** Those that it tells. */
  findings?: (Finding | undefined)[];
}

const MOST_WHY_WORDS = 35;
const MOST_REPLY_CHARACTERS = 200;

const joinSentences = (...all: (string | false | undefined)[]) => all.filter(Boolean).join(' ');
const capitalize = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);
const findKind = ({ findings }: Trouble, kind: Finding['kind']) => findings.find((one) => one.kind === kind);
const findLead = ({ findings }: Trouble) => findings.find(({ isInVerdict }) => isInVerdict);
const isBlamed = ({ blame }: Trouble) =>
  (blame.diagnoses[0]?.cause ?? 'none') !== 'none' || Boolean(blame.culprits?.length);

/** The label of a finding, where the answer is about another. */
const introduce = ({ label }: Finding, trouble: Trouble, opening = 'In') =>
  label === null || label === findLead(trouble)?.label ? '' : `${opening} ${named(label)}, `;

function upFrom({ change }: Finding, inWords: (value: number) => string, unit = (to: string) => to): string {
  const [from, to] = toldApart(inWords, change!.from, change!.to);
  return `${unit(to)}${change!.from > 0 ? `, up from ${from}` : ''}`;
}

function explainLeak(trouble: Trouble): Explanation | undefined {
  const { variant, blame } = trouble;
  // A starved server has no culprit, and its leak is a finding.
  const finding = findKind(trouble, 'connection-leak');
  const site = finding?.call ?? blame.culprits?.find(({ activity }) => activity === 'leak');
  if (!site) return undefined;
  const holder = connectionLeaks(variant.extraRun ?? { pools: [] }).find(
    ({ holder }) => holder.file === site.file && holder.line === site.line,
  )?.holder;
  const count = holder ? `${number(holder.leaked)} of the ${counted(holder.taken, 'connection')}` : 'connections';
  const why = `${holder?.label ? named(holder.label) : 'One line'} never gave back ${count} that it took from ${site.statement}.`;
  return { why, site, remedy: LEAK_REMEDY, findings: [finding] };
}

function explainMemory(trouble: Trouble): Explanation | undefined {
  const finding = findKind(trouble, 'memory-growth');
  if (!finding || (findLead(trouble) ?? (isBlamed(trouble) || finding)) !== finding) return undefined;
  const why = finding.growth
    ? `In an extra run, after full collections, the live heap went ${growthInWords(finding.growth)}.`
    : finding.headline;
  const remedy = 'Look for a list, a map or a cache that each request adds to, and bound it.';
  return { why, site: finding.site, role: 'allocates most of it', remedy, findings: [finding] };
}

function explainQueries(trouble: Trouble): Explanation | undefined {
  const [lead, culprit] = [findLead(trouble), trouble.blame.culprits?.[0]];
  const isMeant = (one: Finding) =>
    culprit ? one.call?.statement === culprit.statement : !isBlamed(trouble) && one.label === (lead ?? one).label;
  const finding =
    lead?.kind === 'more-queries' ? lead : trouble.findings.find((one) => one.kind === 'more-queries' && isMeant(one));
  if (!finding?.call) return undefined;
  const { statement, repeated } = finding.call;
  const count = finding.isInVerdict ? '' : `${introduce(finding, trouble)}${upFrom(finding, number, queriesInWords)}`;
  const which =
    repeated === undefined
      ? `${count && `${count}. `}The one that it added most is`
      : `${count ? `${count}, of which ${number(repeated)}` : `${number(repeated)} of its queries`} ${verb(repeated, 'are', 'is')}`;
  const why = `${which} ${shortenStatement(statement)}`;
  const grown = trouble.findings.find(({ kind, call }) => kind === 'function-grew' && call?.statement === statement);
  // A query that was added and is slow is told by its time.
  if (grown && repeated === undefined && finding !== lead) return undefined;
  return {
    why,
    site: finding.call,
    remedy: repeated === undefined ? undefined : loopRemedy(statement),
    findings: [finding, grown],
  };
}

function explainReply(trouble: Trouble): Explanation | undefined {
  const [main, culprit] = [trouble.blame.diagnoses[0], trouble.blame.culprits?.[0]];
  const isDiagnosed = ({ headline }: Finding) => main?.evidence.includes(headline);
  const finding = trouble.findings.find(
    (one) => one.kind === 'larger-reply' && (one === findLead(trouble) || isDiagnosed(one)),
  );
  if (!finding) return undefined;
  const query = finding.call ?? (culprit?.activity === 'reply' ? culprit : undefined);
  const why = joinSentences(
    !finding.isInVerdict && capitalize(`${introduce(finding, trouble)}a reply has ${upFrom(finding, bytesInWords)}.`),
    query && `It is read with ${shortenStatement(query.statement!)}`,
  );
  const site = query ?? (isDiagnosed(finding) ? culprit : undefined);
  const remedy = 'If the client does not need it all, return fewer rows or fields.';
  return { why, site: site ?? finding.site, role: site ? undefined : 'is on its path', remedy, findings: [finding] };
}

/** The commonest error, with the server's reply to it and the commonest exception in its log. */
export function describeErrors(run: Run, answer: string, label?: string | null): string {
  const cause = (run.labels.find(({ name }) => name === label)?.errors ?? run.errors)[0]?.cause;
  const body = run.errors.find((error) => error.cause === cause)?.firstReply?.body ?? '';
  const reply = body.length > MOST_REPLY_CHARACTERS ? `${body.slice(0, MOST_REPLY_CHARACTERS)}…` : body;
  return joinSentences(
    cause !== undefined && !answer.includes(`"${cause}"`) && `The commonest error is "${clip(cause, 12)}".`,
    exceptionInWords(run),
    reply && `The first reply that failed: ${clip(reply, 15)}`,
  );
}

/** A slow call makes a request fail only by leaving it unanswered. */
function explainFailures(trouble: Trouble, answer: string): Explanation | undefined {
  const { variant, run, blame } = trouble;
  const lead = findLead(trouble);
  const isFailing = lead
    ? ['label-failing', 'failure-stretch'].includes(lead.kind)
    : failedShare(variant) >= limits.notableLoss;
  const harmless = run.summary.unanswered ? [] : ['none', 'queueing', 'slow-query', 'repeated-query', 'slow-call'];
  if (!isFailing || variant.capacity || (isBlamed(trouble) && !harmless.includes(blame.diagnoses[0]!.cause)))
    return undefined;
  return { why: describeErrors(run, answer, lead?.label) };
}

function describeCulprit(culprit: Culprit, grown: Finding | undefined): string {
  const { activity, statement, repeats, share, labels } = culprit;
  const time = grown ? upFrom(grown, duration, (to) => `${to} a request`) : `${percent(share)} of the request time`;
  if (activity === 'pool')
    return `the wait for ${statement} takes ${time}. ${labels[0] ? named(labels[0]) : 'One line'} holds its connections longest.`;
  const doing = activityInWords(culprit);
  if (statement === undefined)
    return `requests spend ${grown ? upFrom(grown, duration, (to) => `${to} each ${doing}`) : `${percent(share)} of their time ${doing}, or queued behind that`}.`;
  if (repeats)
    return `${shortenStatement(statement)} is sent ${number(repeats)} times a request${grown ? `, which takes ${upFrom(grown, duration)}` : ''}.`;
  return `${shortenStatement(statement)} takes ${time}.`;
}

function explainDiagnosis(trouble: Trouble): Explanation {
  const { variant, run, blame } = trouble;
  const [main, site] = [blame.diagnoses[0], blame.culprits?.[0]];
  const miss = variant.capacity?.firstMiss;
  const cause = main && main.cause !== 'none' && `${main.headline}${miss ? ` at ${rate(miss.ratePerSecond)}` : ''}`;
  if (site) {
    const grown = trouble.findings.find(
      ({ kind, call }) => kind === 'function-grew' && call?.statement === site.statement,
    );
    const isElsewhere = grown && site.activity !== 'pool' && findLead(trouble)?.label;
    const what = `${isElsewhere ? introduce(grown, trouble, 'in') : ''}${describeCulprit(site, grown)}`;
    return { why: cause ? `${cause}: ${what}` : capitalize(what), site, remedy: main?.remedy, findings: [grown] };
  }
  if (cause)
    return {
      why:
        firstSentences(joinSentences(`${cause}.`, blameInWords(blame) ?? main.evidence[0]), MOST_WHY_WORDS) ||
        `${cause}.`,
      remedy: main.remedy,
    };
  if (findLead(trouble)?.kind === 'label-gone') return {};
  return {
    why: run.server ? 'No cause was found in what was recorded.' : 'Unknown, since nothing was recorded of the server.',
  };
}

/** The first account that applies. */
export function explain(trouble: Trouble, answer: string): Explanation {
  return (
    explainLeak(trouble) ??
    explainMemory(trouble) ??
    explainFailures(trouble, answer) ??
    explainQueries(trouble) ??
    explainReply(trouble) ??
    explainDiagnosis(trouble)
  );
}
