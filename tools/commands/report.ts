import type { Report } from '../model/report.js';
import { parseBudget } from '../model/budget.js';
import { choiceIn } from '../model/choice.js';
import { batchFiles } from '../store/layout.js';
import { sourcesIn } from '../store/sources.js';
import { parseSeconds } from '../text/durations.js';
import { commandLine, type Checked } from './flags.js';
import { reportFlags, type ReportOptions } from './options.js';
import { buildReport } from './reporting/build.js';
import { checkDestinations } from './reporting/destinations.js';
import { checkGateVariants, withGate } from './reporting/gate.js';
import { parseInput } from './reporting/inputs.js';
import { destinationsOf, writeOutputs } from './reporting/outputs.js';
import { checkSource, withSource } from './reporting/source.js';

export async function report(given: string[], options: Checked<ReportOptions>): Promise<Report> {
  const { title, baseline, metric, timeZone, dateFormat, clockOffset, merge = false } = options;
  const inputs = given.map(parseInput);
  const servers = (options.server ?? []).map(parseInput);
  const budgets = options.budget?.map(parseBudget);
  checkSource(options.source);
  await checkDestinations(await destinationsOf(options), [
    ...[...inputs, ...servers].flatMap(({ path }) => sourcesIn(path)),
    ...(baseline ? [baseline, batchFiles(baseline).json] : []),
  ]);

  const clockOffsetMs = clockOffset === undefined ? undefined : parseSeconds(clockOffset)! * 1000;
  const times = { timeZone, dateFormat, clockOffsetMs };
  const command = commandLine(['report', ...given], options, reportFlags);
  const choice = choiceIn(options);
  const isGated = Boolean(options.gate || options.gateVariant);
  const built = await buildReport(inputs, {
    isGated,
    title,
    budgets,
    baseline,
    metric,
    command,
    servers,
    times,
    merge,
    choice,
  });
  checkGateVariants(options.gateVariant, built.variants);
  const gated = withGate(withSource(built, options.source), options);
  await writeOutputs(gated, options);
  return gated;
}
