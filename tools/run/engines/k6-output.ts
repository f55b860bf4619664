import { say } from '../../caller.js';
import type { SourceWarning } from '../../model/warnings.js';
import { maskOutput } from '../../process/log.js';
import { CERTIFICATE_ADVICE } from '../../process/ready.js';
import { counted } from '../../text/words.js';
import type { Account } from './engine.js';

const CROSSED = "The script's own thresholds were crossed; k6.log says which.";
// The script's own verdicts, which fail the gate.
const VERDICTS = new Map([
  [99, CROSSED],
  [110, 'The script marked the test as failed; k6.log says why.'],
]);
const TOLERATED_SHARE = 0.05;
const ERROR_LINE = /^time="[^"]*" level=error msg=(?:"((?:[^"\\]|\\.)*)"?|(\S*))(.*)/;
// It exits with 99 whether a threshold stopped the load or only judged it at its end.
const ABORT = /^thresholds on metrics (.*) were crossed; at least one has abortOnFail enabled/;

/** Follows k6's console, the only place where it tells of abandoned iterations and of exceptions in the script. */
export function followK6(): { onLine(line: string): void; account(exitCode: number | undefined): Account } {
  let iterations = 0;
  let interrupted: number | null = null;
  let exceptions = 0;
  let firstException: string | undefined;
  let abortedBy: string | undefined;
  let hasAdvised = false;

  function onLine(line: string): void {
    if (!hasAdvised && line.includes('msg="Request Failed"') && line.includes('x509: ')) {
      hasAdvised = true;
      say(`    k6 does not trust the server's certificate. ${CERTIFICATE_ADVICE}`);
    }
    const progress = /(\d+) complete and (\d+) interrupted iterations/.exec(line);
    if (progress) [iterations, interrupted] = [Number(progress[1]), Number(progress[2])];
    const [, quoted, word, fields = ''] = ERROR_LINE.exec(line) ?? [];
    const message = quoted ?? word ?? '';
    if (fields === '') abortedBy ??= ABORT.exec(message)?.[1];
    // A rejected promise has no source, but like every error of an iteration it names the executor.
    if (!/ (executor=|source=stacktrace)/.test(fields) || fields.includes(' source=console')) return;
    exceptions++;
    firstException ??= message;
  }

  function account(exitCode: number | undefined): Account {
    if (abortedBy) {
      const problem = `The script's threshold on ${abortedBy} stopped k6 before the load was over. To send the whole load, remove its abortOnFail.`;
      return { finished: true, interrupted, problem, warnings: [{ code: 'script-verdict', message: CROSSED }] };
    }
    const verdict = VERDICTS.get(exitCode ?? 0);
    // Masked before it is cut, since half a secret would not be found.
    const first = maskOutput(firstException ?? '')
      .split('\\n')[0]!
      .replaceAll('\\"', '"')
      .slice(0, 200);
    const warnings: SourceWarning[] = verdict ? [{ code: 'script-verdict', message: verdict }] : [];
    const message =
      `The script threw in ${counted(exceptions, 'iteration')}, so the requests after that point were not sent. ` +
      `The first error: ${first || 'see k6.log'}`;
    const isGrave = exceptions > iterations * TOLERATED_SHARE;
    if (exceptions > 0 && !isGrave) warnings.push({ code: 'script-errors', message });
    const finished = exitCode === 0 || verdict !== undefined;
    return { finished, interrupted, problem: isGrave ? message : null, warnings };
  }

  return { onLine, account };
}
