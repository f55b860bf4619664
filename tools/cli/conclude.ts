import { resolve } from 'node:path';
import type { OutputOptions } from '../commands/options.js';
import { InputError, exitCodes } from '../errors.js';
import { scriptsOwnLimits } from '../model/budget.js';
import { ranAsPlanned } from '../model/metrics.js';
import type { Report } from '../model/report.js';
import { warningLines } from '../render/common/warnings.js';
import { fileOutputs, folderOutputs } from '../render/outputs.js';
import { renderTerminal } from '../render/terminal.js';
import { plainLine } from '../text/lines.js';
import { printAnswer, printMessage } from './terminal.js';

const STDOUT = '-';
type Printed = (typeof fileOutputs)[keyof typeof fileOutputs] | undefined;

/** Takes out of the options the one output that goes to stdout, which the library leaves to the terminal. */
export function splitStdout<Options extends OutputOptions>(options: Options): [Options, Printed] {
  const folder = Object.values(folderOutputs).find(({ flag }) => options[flag] === STDOUT);
  if (folder) throw new InputError(`--${folder.flag} writes several files. Name a folder.`);
  const [printed, other] = Object.values(fileOutputs).filter(({ flag }) => options[flag] === STDOUT);
  if (printed && other) throw new InputError(`--${printed.flag} and --${other.flag} cannot both write to stdout.`);
  return [printed ? { ...options, [printed.flag]: undefined } : options, printed];
}

const GATE_OUTCOMES = {
  met: { heading: 'The gate passed.', exitCode: exitCodes.done },
  missed: { heading: 'The gate failed:', exitCode: exitCodes.gateFailed },
  unknown: { heading: 'The gate cannot be judged:', exitCode: exitCodes.incomplete },
};

/** Shows the result and the report's path, and returns the exit code. */
export async function conclude(
  report: Report,
  { html, printed, isGated }: { html: string | undefined; printed: Printed; isGated: boolean },
): Promise<number> {
  for (const line of warningLines(report)) printMessage(`Warning: ${line}`);
  const place = html === undefined ? '' : `Report: ${resolve(html)}`;
  if (printed) {
    process.stdout.write(await printed.render(report));
    printMessage(place);
  } else {
    const table = renderTerminal(report, { columns: process.stdout.columns || 120, isGateExplained: isGated });
    printAnswer(`\n${table.trimEnd()}\n\n${place}\n`);
  }

  const gate = isGated ? report.gate : undefined;
  if (gate)
    printMessage(
      [
        GATE_OUTCOMES[gate.outcome].heading,
        ...[...gate.reasons, ...(gate.note ? [gate.note] : [])].map(plainLine),
      ].join('\n  '),
    );
  // A script that stops its own load at a threshold has failed, and not been cut short.
  const failedItself =
    gate?.outcome === 'missed' &&
    report.variants.some(({ budgetResults }) => budgetResults.some(({ budget }) => budget === scriptsOwnLimits));
  return ranAsPlanned(report) || failedItself ? GATE_OUTCOMES[gate?.outcome ?? 'met'].exitCode : exitCodes.incomplete;
}

export async function openInBrowser(address: string): Promise<void> {
  const { default: open } = await import('open');
  await open(address).catch(() => printMessage(`No browser could be started. Open ${address} yourself.`));
}
