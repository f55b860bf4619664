import { InvalidArgumentError, type Command } from 'commander';

export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

/** The options that `run` and `report` share. */
export function withReportOptions(command: Command): Command {
  return command
    .optionsGroup('Outputs:')
    .option('--open', 'open the report in a browser')
    .option('--json <file>', 'write the report as JSON; - is stdout')
    .option('--markdown <file>', 'write a summary for a pull request')
    .option('--junit <file>', 'write the budgets as JUnit XML')
    .option('--csv <dir>', 'write the tables and series as CSV files')
    .optionsGroup('Budgets:')
    .option('--budget <limit>', "such as 'p95<500ms' or 'error-rate<1%'; repeatable; replaces the scenario's", collect)
    .option('--gate', 'exit 1 if a budget is missed, and 3 if one cannot be judged')
    .option('--gate-variant <name>', 'gate on this variant only; repeatable', collect)
    .option('--baseline <report.json>', 'add regression limits against an earlier report');
}

/** The words as one would type them into a POSIX shell. */
export function commandLine(words: string[]): string {
  const quote = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);
  return ['loadlab', ...words].map(quote).join(' ');
}
