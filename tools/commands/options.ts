// The options of `run` and `report`: the flags in camel case. The command line is made from these lists.
import type { Caller } from '../caller.js';
import { checkedBy, decoderFor, parseFold, parseOffset, parsePattern, parseTag, type Choice } from '../model/choice.js';
import { engineNames, type Engine } from '../model/engines.js';
import { methods } from '../model/methods.js';
import { primaryMetrics } from '../model/metrics.js';
import { fileOutputs, folderOutputs } from '../render/outputs.js';
import { duration, oneOf, wholeDuration, wholeNumber, type Flag } from './flags.js';

type OneOrMore = string | readonly string[];
export type OutputFlag =
  (typeof fileOutputs)[keyof typeof fileOutputs]['flag'] | (typeof folderOutputs)[keyof typeof folderOutputs]['flag'];

/** Paths to write to. `file` is the HTML report. */
export type OutputOptions = { [Key in OutputFlag]?: string | undefined };

export interface BudgetOptions {
  /** Such as `p95<500ms`. Together they replace the scenario's. */
  budget?: OneOrMore | undefined;
  /** Judges the budgets, and puts the answer in the report's `gate`. */
  gate?: boolean | undefined;
  /** The same, for these variants only. */
  gateVariant?: OneOrMore | undefined;
  /** For regression limits: an earlier report.json, its folder, or a scenario's folder, meaning its latest complete batch. */
  baseline?: string | undefined;
}

export interface RunOptions extends OutputOptions, BudgetOptions, Caller {
  engine?: Engine | undefined;
  repeat?: number | undefined;
  /** Such as `10m`. While a relative budget is unknown, rounds are added for this long; `5m` by default. */
  maxTime?: string | undefined;
  full?: boolean | undefined;
  /** Requests, or journeys, a second. */
  rate?: number | undefined;
  users?: number | undefined;
  /** Of `rate` or `users`, such as `30s`. */
  duration?: string | undefined;
  /** The method of the request to a URL: `-X`. */
  request?: string | undefined;
  /** `Name: value`, for a URL: `-H`. */
  header?: OneOrMore | undefined;
  /** The body, or `@FILE`, for a URL: `-d`. */
  data?: OneOrMore | undefined;
  /** Accepts any HTTPS certificate of the server. */
  insecure?: boolean | undefined;
  /** Follows redirects within the target: `-L`. */
  followRedirects?: boolean | undefined;
  /** A PEM file with a client certificate. */
  cert?: string | undefined;
  /** A PEM file with its private key, unless `cert` holds that too. */
  key?: string | undefined;
  /** Such as `20s:600,10s:0`. */
  stages?: string | undefined;
  capacity?: boolean | undefined;
  variant?: OneOrMore | undefined;
  url?: string | undefined;
  /** A git ref. It and the working tree become the two variants. */
  against?: string | undefined;
  /** Where the working tree is worse than `against`, looks for the commit that made it so. */
  bisect?: boolean | undefined;
  /** Samples no stacks, in any variant. */
  noStacks?: boolean | undefined;
  /** Makes no extra run, so records no queries or calls. */
  noCalls?: boolean | undefined;
  /** Loads no probe into any service. Its CPU and memory are recorded from outside. */
  noProbe?: boolean | undefined;
  /** Quotes each culprit's line from the sources in this folder. */
  source?: string | undefined;
  /** Serves provisional charts on loopback during the batch. `onProgress` is told the address. */
  live?: boolean | undefined;
  /** Where result folders go; `results` by default. */
  out?: string | undefined;
}

export interface ChoiceOptions extends Omit<Choice, 'include' | 'exclude' | 'fold'> {
  /** Regular expressions. Only the labels that match one count. */
  include?: OneOrMore | undefined;
  exclude?: OneOrMore | undefined;
  /** `PATTERN=NAME` */
  fold?: OneOrMore | undefined;
}

export interface ReportOptions extends OutputOptions, BudgetOptions, ChoiceOptions, Caller {
  title?: string | undefined;
  /** `[NAME=]FILE` */
  server?: OneOrMore | undefined;
  merge?: boolean | undefined;
  /** Quotes each culprit's line from the sources in this folder. */
  source?: string | undefined;
  metric?: (typeof primaryMetrics)[number] | undefined;
  timeZone?: string | undefined;
  dateFormat?: string | undefined;
  /** Such as `-2.5s`. */
  clockOffset?: string | undefined;
}

type FlagsOf<Options> = Record<Exclude<keyof Options, keyof Caller>, Flag>;

const outputFlags = Object.fromEntries<Flag>(
  [
    ...Object.values(fileOutputs).map((output) => ({ ...output, value: 'file' })),
    ...Object.values(folderOutputs).map((output) => ({ ...output, value: 'dir' })),
  ].map(({ flag, help, value }) => [flag, { value, help, group: 'Outputs', isPlace: true }]),
) as FlagsOf<OutputOptions>;

export const outputKeys = Object.keys(outputFlags) as OutputFlag[];

const budgetFlags = {
  budget: {
    value: 'limit',
    isList: true,
    group: 'Budgets',
    help: "such as 'p95<500ms' or 'error-rate<1%'; replaces the scenario's",
  },
  gate: { group: 'Budgets', help: 'exit 1 if a budget is missed, and 3 if one cannot be judged' },
  gateVariant: { value: 'name', isList: true, group: 'Budgets', help: 'gate on this variant only' },
  baseline: {
    value: 'path',
    group: 'Budgets',
    help: "add regression limits against an earlier report, or the latest in a scenario's folder",
  },
} satisfies FlagsOf<BudgetOptions>;

const chooses = (value: string, parse: (text: string) => unknown, help: string) => ({
  value,
  accepts: checkedBy(parse),
  help,
  group: 'What counts',
});

const choiceFlags = {
  from: chooses('time', parseOffset, 'leave out the requests that start before this time into the run, such as 30s'),
  to: chooses('time', parseOffset, 'leave out the requests that start at this time or later'),
  include: {
    ...chooses('pattern', parsePattern, 'count only the labels that match this regular expression'),
    isList: true,
  },
  exclude: { ...chooses('pattern', parsePattern, 'leave out the labels that match'), isList: true },
  fold: { ...chooses('pattern=name', parseFold, 'make one label of those that match'), isList: true },
  by: chooses(
    'tag',
    parseTag,
    "make one label of each value of a k6 tag, of Gatling's scenario or group, or of JMeter's thread-group",
  ),
  encoding: chooses('name', decoderFor, 'of the result files, such as windows-1251 or utf-16 (default: utf-8)'),
} satisfies FlagsOf<ChoiceOptions>;

const source = { value: 'dir', isPlace: true, help: "quote each culprit's line from the sources in this folder" };

const requestFlags = {
  request: {
    short: 'X',
    value: 'method',
    group: 'Request to a URL',
    accepts: oneOf(methods),
    help: 'GET, or POST with a body, by default',
  },
  header: {
    short: 'H',
    value: 'line',
    isList: true,
    group: 'Request to a URL',
    help: "such as 'Accept: text/html', or @FILE with one on each line",
    shown: (line) => (/^(@|(content-type|accept)\s*:)/i.test(line) ? line : line.replace(/:.*/s, ': ***')),
  },
  data: {
    short: 'd',
    value: 'body',
    isList: true,
    group: 'Request to a URL',
    help: 'the body, or @FILE to send that byte for byte',
    shown: (body) => (body.startsWith('@') ? body : '***'),
  },
} satisfies Record<string, Flag>;

export const runFlags = {
  rate: {
    value: 'n',
    accepts: wholeNumber(1, 1_000_000),
    help: 'send n requests a second, however slowly they are answered',
  },
  users: { value: 'n', accepts: wholeNumber(1, 100_000), help: 'have n users each send one request after another' },
  duration: {
    value: 'time',
    accepts: wholeDuration,
    help: "of the rate or the users (default: the scenario's, or 10s)",
  },
  engine: {
    value: 'name',
    accepts: oneOf(engineNames),
    help: `the load generator: ${engineNames.join(', ')} (default: the scenario's)`,
  },
  repeat: {
    value: 'n',
    accepts: wholeNumber(1, 100),
    help: 'runs of each variant, interleaved; more give tighter intervals',
  },
  maxTime: {
    value: 'time',
    accepts: wholeDuration,
    help: 'add rounds for up to this long while a relative budget is unknown (default: 5m)',
  },
  full: { help: 'use the full size of the scenario, which can take hours' },
  stages: { value: 'stages', help: 'replace the arrival rate, such as 20s:600,10s:0' },
  capacity: { help: 'search for the highest arrival rate that meets the budget' },
  variant: { value: 'name', isList: true, help: 'run this variant only' },
  url: { value: 'url', help: 'send the load to this running server' },
  insecure: { short: 'k', help: 'accept any HTTPS certificate, such as a self-signed one' },
  followRedirects: { short: 'L', help: 'follow redirects within the target; each is one more request' },
  cert: { value: 'file', help: 'show this client certificate (PEM)' },
  key: { value: 'file', help: "the certificate's private key, unless its file holds that too" },
  against: { value: 'git-ref', help: 'compare the working tree with this branch, tag or commit' },
  bisect: { help: 'with --against, find the commit that made it worse' },
  noStacks: { help: "do not sample the server's stacks" },
  noCalls: { help: 'make no extra run to record queries, calls and memory' },
  noProbe: { help: 'load no probe into the server, and record only its CPU and memory' },
  source,
  live: { isPlace: true, help: 'serve provisional charts on loopback during the run, and then the report' },
  out: { value: 'dir', isPlace: true, help: 'where result folders go (default: results)' },
  ...requestFlags,
  ...outputFlags,
  file: { ...outputFlags.file, help: 'write a copy of the HTML report' },
  ...budgetFlags,
} satisfies FlagsOf<RunOptions>;

export const reportFlags = {
  title: { short: 't', value: 'text', help: "the report's title" },
  server: {
    value: '[name=]file',
    isList: true,
    help: "the server's figures: the probe's file, dotnet-counters or a thread-pool log",
  },
  source,
  merge: { help: 'make one run of the files of several load generators' },
  metric: {
    value: 'name',
    accepts: oneOf(primaryMetrics),
    help: `the figure that decides the verdict: ${primaryMetrics.join(', ')} (default: p95)`,
  },
  timeZone: { value: 'zone', help: 'for timestamps without one, such as Asia/Taipei or +08:00' },
  dateFormat: { value: 'pattern', help: "for ambiguous dates, such as 'dd/MM/yyyy HH:mm:ss'" },
  clockOffset: { value: 'duration', accepts: duration, help: "added to the server's times, such as -2.5s" },
  ...choiceFlags,
  ...outputFlags,
  file: { ...outputFlags.file, short: 'f' },
  ...budgetFlags,
} satisfies FlagsOf<ReportOptions>;
