import { judgeGate } from '../../analyze/judge/gate.js';
import { InputError } from '../../errors.js';
import type { Report } from '../../model/report.js';
import { isShownAs, redactName } from '../../text/masked-names.js';
import type { Checked } from '../flags.js';
import type { BudgetOptions } from '../options.js';

export function checkGateVariants(wanted: string[] | undefined, variants: { name: string; group: string }[]): void {
  const names = [...new Set(variants.flatMap(({ name, group }) => [group, name]))];
  const unknown = wanted?.find((name) => !names.some((known) => known === name || isShownAs(name, known)));
  if (unknown === undefined) return;
  throw new InputError(
    `--gate-variant "${unknown}" is no variant. They are: ${names.map((name) => `"${name}"`).join(', ')}.`,
  );
}

/** The report with the gate's answer, if one was asked for. `planned` are its variants with their names in the clear. */
export function withGate(
  report: Report,
  { gate, gateVariant }: Checked<BudgetOptions>,
  planned: { name: string; group: string }[] = [],
): Report {
  if (!gate && !gateVariant) return report;
  const [clear, names] = [planned, report.variants].map((all) => all.flatMap(({ name, group }) => [name, group])) as [
    string[],
    string[],
  ];
  // A branch that mends what its base gets wrong must pass.
  const given =
    gateVariant?.map((name) => names[clear.indexOf(name)] ?? name) ??
    (report.against ? report.variants.slice(1).map(({ name }) => name) : []);
  const variants = given.map((name) => names.find((shown) => isShownAs(name, shown)) ?? redactName(name));
  return { ...report, gate: { variants, ...judgeGate(report, given) } };
}
