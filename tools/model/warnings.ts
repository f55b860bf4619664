import { limits } from './limits.js';
import type { Run, Warning } from './run.js';

/**
 * What a warning does to a judgement. After `no-pass`, good figures prove nothing, since the bad ones may be missing:
 * the run cannot pass a gate, nor beat a run without it. `unreliable` and `caution` only set the report's validity.
 */
export type Effect = 'no-pass' | 'unreliable' | 'caution';

export interface WarningKind {
  /** Drawn from the report alone, so that a stored one can be judged again. */
  effect: Effect | ((run: Run) => Effect);
  /** The warning in a few words, to stand in a sentence. */
  gist: string;
}

type Message = string | false | null | undefined;

/** A warning that analysis finds by itself. */
export interface WarningRule<Evidence> extends WarningKind {
  /** The symptom, its likely cause and what to try; nothing where the warning does not apply. */
  find(evidence: Evidence): Message | Message[];
}

function effectOfBadRecords({ warnings, summary: { requests } }: Run): Effect {
  const bad = warnings.reduce((all, { code, count = Infinity }) => all + (code === 'bad-records' ? count : 0), 0);
  const areFew = requests >= limits.largeFileRequests && bad <= Math.max(1, limits.negligibleBadRecords * requests);
  return areFew ? 'caution' : 'no-pass';
}

export const recordsFailures = ({ warnings }: Run) => !warnings.some(({ code }) => code === 'success-unknown');

/** How many records the warnings with these codes concern. */
export const countIn = (warnings: readonly Warning[], ...codes: SourceWarning['code'][]): number =>
  warnings.reduce((all, { code, count = 0 }) => all + (codes.some((wanted) => wanted === code) ? count : 0), 0);

/** The warnings that only the reader of a file, or the runner, is placed to see. It adds the particulars. */
export const sourceWarnings = {
  'cut-off': { effect: 'no-pass', gist: 'the result file is cut off' },
  'bad-records': { effect: effectOfBadRecords, gist: 'part of the result file could not be read' },
  'requests-missing': { effect: 'no-pass', gist: 'requests are missing from the result file' },
  'success-unknown': { effect: 'no-pass', gist: 'the result file does not record failures' },
  'appended-runs': { effect: 'no-pass', gist: 'the result file seems to hold several runs' },
  'batch-incomplete': { effect: 'no-pass', gist: 'the batch ended before all its runs' },
  'code-unproven': { effect: 'no-pass', gist: 'both sides may have run the same code' },
  'uncounted-traffic': { effect: 'no-pass', gist: 'the result file holds traffic that is not counted' },
  'only-set-up': { effect: 'no-pass', gist: 'only set-up or tear-down ran' },
  'timeouts-unrecorded': { effect: 'no-pass', gist: 'k6 does not record gRPC calls that time out' },
  'left-out': { effect: 'caution', gist: 'part of the run was left out by choice' },
  'choice-unmatched': { effect: 'caution', gist: 'part of the choice matched nothing' },
  // The count of these three is weighed against each budget.
  'likely-resent': { effect: 'caution', gist: 'the server may have dropped requests that k6 sent again' },
  'work-abandoned': { effect: 'caution', gist: 'the engine broke off work that may have been waiting for a response' },
  'calls-unrecorded': { effect: 'caution', gist: 'gRPC calls may have timed out unrecorded' },
  'messages-untimed': { effect: 'caution', gist: 'WebSocket messages are not timed' },
  'no-blocked-time': { effect: 'caution', gist: 'the wait for a connection was not recorded' },
  'columns-unknown': { effect: 'caution', gist: 'some columns of the result file were not recognised' },
  'transactions-unclear': { effect: 'caution', gist: 'transactions cannot be told from requests' },
  'transactions-without-requests': { effect: 'caution', gist: 'the requests in transactions were not saved' },
  'only-transactions': { effect: 'caution', gist: 'whole transactions count as requests' },
  'not-utf-8': { effect: 'caution', gist: 'some labels are not UTF-8' },
  'rounded-timestamps': { effect: 'caution', gist: 'the timestamps were rounded' },
  'labels-folded': { effect: 'caution', gist: 'similar labels were folded' },
  'labels-cut': { effect: 'caution', gist: 'different endpoints share a label' },
  'causes-folded': { effect: 'caution', gist: 'similar errors were folded' },
  'checks-folded': { effect: 'caution', gist: 'similar checks were folded' },
  'metrics-omitted': { effect: 'caution', gist: 'some custom metrics were left out' },
  'merge-no-overlap': { effect: 'caution', gist: 'the merged files do not overlap in time' },
  'script-errors': { effect: 'caution', gist: 'the script threw in some iterations' },
  'other-servers': { effect: 'caution', gist: 'the script also called other servers' },
  'users-stopped': { effect: 'caution', gist: 'some users stopped before their last loop' },
  'script-verdict': { effect: 'caution', gist: 'the script judged its own run a failure' },
  'generator-core-full': { effect: 'caution', gist: 'the load generator ran out of CPU' },
  'server-cut-off': { effect: 'caution', gist: "the server's file is cut off" },
  'server-bad-records': { effect: 'caution', gist: "part of the server's file could not be read" },
  'server-unreadable': { effect: 'caution', gist: "the server's file could not be read" },
  'server-no-overlap': { effect: 'caution', gist: "the server's figures are from another time" },
  'server-partial-overlap': { effect: 'caution', gist: "the server's figures cover only part of the run" },
  'probe-not-loaded': { effect: 'caution', gist: 'no probe loaded into the service' },
  'probe-problem': { effect: 'caution', gist: 'the probe could not record everything' },
  'prometheus-problem': { effect: 'caution', gist: 'some figures could not be had from Prometheus' },
  'few-scrapes': { effect: 'caution', gist: 'Prometheus scraped the server too seldom for so short a run' },
  'thread-count-unknown': { effect: 'caution', gist: "the server's thread count is unknown" },
} satisfies Record<string, WarningKind>;

export interface SourceWarning {
  code: keyof typeof sourceWarnings;
  message: string;
  count?: number | undefined;
}
