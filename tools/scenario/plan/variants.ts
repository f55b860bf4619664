import { resolve } from 'node:path';
import type { Scenario, Settings } from '../schema.js';
import { InputError } from '../../errors.js';
import type { Asked } from '../../model/asked.js';
import type { Engine } from '../../model/engines.js';
import { counted } from '../../text/words.js';
import { withLoadFlags, type LoadFlags } from './load-flags.js';
import { SettingError } from './load.js';

/** What the command line changes in a scenario. */
export interface Overrides extends LoadFlags {
  engine?: Engine | undefined;
  repeat?: number | undefined;
  full?: boolean | undefined;
  url?: string | undefined;
  insecure?: boolean | undefined;
  followRedirects?: boolean | undefined;
  cert?: string | undefined;
  key?: string | undefined;
  noStacks?: boolean | undefined;
  noCalls?: boolean | undefined;
  noProbe?: boolean | undefined;
  variant?: string[] | undefined;
  budget?: string[] | undefined;
}

export interface VariantSettings {
  name: string;
  group: string;
  /** Its place in the scenario's list of variants. */
  index: number;
  hasOwnUrl: boolean;
  asked?: Asked | undefined;
  settings: Settings;
}

/** The settings that all variants share, at the chosen size and with the command line applied. */
export function sharedSettings(scenario: Scenario, overrides: Overrides): Settings {
  const settings: Settings & Pick<Scenario, 'variants' | 'full'> = {
    ...scenario,
    ...(overrides.full && scenario.full),
  };
  delete settings.variants;
  delete settings.full;
  const { engine, repeat, budget } = overrides;
  // An empty value is usually a variable that was not set, and the scenario's own target may be the wrong one.
  if (overrides.url?.trim() === '')
    throw new InputError('--url is empty. Give a whole URL, such as https://api.example.com.');

  return {
    ...withLoadFlags(settings, overrides),
    ...(engine && { engine }),
    ...(repeat && { repeat }),
    ...(budget && { budget }),
    ...((overrides.noStacks || overrides.noProbe) && { stacks: false }),
    ...((overrides.noCalls || overrides.noProbe) && { calls: false }),
    ...(overrides.noProbe && { probe: false }),
  };
}

const SWEPT_NAMES: Record<string, (value: number) => string> = {
  users: (value) => counted(value, 'user'),
  burst: (value) => `${value} at once`,
  minThreads: (value) => counted(value, 'thread'),
  processors: (value) => counted(value, 'core'),
  waitMs: (value) => `${value} ms wait`,
  work: (value) => `work ${value}`,
};

/** The probe pins the cores, checks that the pool took its minimum, and records stacks and calls. */
function refuseWhatNeedsProbe({ settings }: VariantSettings): void {
  const key = (['processors', 'minThreads', 'stacks', 'calls'] as const).find((each) => settings[each]);
  if (settings.probe === false && key) {
    throw new SettingError(key, `\`${key}\` needs the probe. Remove it, or drop --no-probe and \`probe: false\`.`);
  }
}

type Asking = Pick<NonNullable<Scenario['variants']>[number], 'name' | 'remedy' | 'costOf' | 'versus'>;

function askedOf({ name, remedy, costOf, versus }: Asking, index: number, scenario: Scenario): Asked | undefined {
  const subject = remedy ?? costOf;
  const refuse = (why: string, key = remedy ? 'remedy' : 'costOf') =>
    new SettingError('variants', `The \`${key}\` of "${name}" cannot take effect: ${why}.`);
  if (versus && !subject) throw refuse('it has no `remedy` or `costOf`', 'versus');
  if (subject === undefined) return undefined;
  if (remedy && costOf) throw refuse('it has `costOf` too, and the verdict answers one of them');
  if (index === 0) throw refuse('the first variant is the one that the others are compared with');
  if (versus && !scenario.variants!.slice(0, index).some((earlier) => earlier.name === versus))
    throw refuse(`no variant before it is named "${versus}"`, 'versus');
  if ([scenario, scenario.full].some((size) => size?.sweep ?? (size?.capacity && !size.capacity.cpuRounds)))
    throw refuse('a sweep or a capacity search without `cpuRounds` has a verdict of its own');
  return { kind: remedy ? 'remedy' : 'cost', subject, ...(versus && { versus }) };
}

/** Crosses the scenario's variants with its sweep, and keeps those that --variant names. */
export function expandVariants(
  scenario: Scenario,
  shared: Settings,
  fallbackName: string,
  overrides: Overrides,
): VariantSettings[] {
  const [sweptKey, sweptValues] = Object.entries(shared.sweep ?? {})[0] ?? [];
  const all = (scenario.variants ?? [{ name: fallbackName }]).flatMap(
    ({ name, only, remedy, costOf, versus, ...own }, index) => {
      const settings: Settings = { ...shared, ...own, ...(overrides.url && { url: overrides.url }) };
      if (overrides.insecure) settings.insecure = true;
      if (overrides.followRedirects) settings.followRedirects = true;
      // The scenario's key belongs to the scenario's certificate.
      if (overrides.cert !== undefined) Object.assign(settings, { cert: resolve(overrides.cert), key: undefined });
      if (overrides.key !== undefined) settings.key = resolve(overrides.key);
      for (const key of ['query', 'headers', 'env', 'parameters'] as const) {
        if (shared[key] && own[key]) settings[key] = { ...shared[key], ...own[key] };
      }
      if (shared.services && own.services) settings.services = { ...shared.services, ...own.services };
      if (overrides.url && own.url)
        throw new SettingError('url', '--url would send variants with their own `url` to one server.');
      // The user has named a running server, so none is started.
      if (overrides.url && own.command)
        throw new SettingError('command', "--url leaves no use for a variant's own `command`.");
      if (overrides.url) delete settings.command;

      const swept = [scenario.sweep, scenario.full?.sweep].flatMap((sweep) => Object.values(sweep ?? {}).flat());
      const stray = only?.find((value) => !swept.includes(value));
      if (stray !== undefined)
        throw new SettingError('variants', `The \`only\` of "${name}" holds ${stray}, which no \`sweep\` has.`);

      const asked = askedOf({ name, remedy, costOf, versus }, index, scenario);
      const place = { group: name, index, hasOwnUrl: own.url !== undefined, asked };
      if (!sweptKey || !sweptValues) {
        return [{ ...place, name, settings }];
      }
      if (sweptKey in own)
        throw new SettingError('sweep', `"${name}" sets \`${sweptKey}\`, which the sweep would replace.`);
      const values = sweptValues.filter((value) => only?.includes(value) ?? true);
      if (values.length === 0) {
        throw new SettingError(
          'sweep',
          `The \`only\` of "${name}" holds none of the swept values: ${sweptValues.join(', ')}.`,
        );
      }
      return values.map((value) => ({
        ...place,
        name: `${name}, ${SWEPT_NAMES[sweptKey]?.(value)}`,
        settings: { ...settings, [sweptKey]: value },
      }));
    },
  );

  const twice = all.find(({ name }, index) => all.findIndex((other) => other.name === name) !== index);
  if (twice) throw new SettingError('variants', `Two variants are named "${twice.name}". Give each its own name.`);
  if (!overrides.variant) {
    all.forEach(refuseWhatNeedsProbe);
    return all;
  }

  const matches = (variant: VariantSettings, wanted: string): boolean =>
    [variant.name, variant.group].some((name) => name.toLowerCase() === wanted.trim().toLowerCase());
  const unknown = overrides.variant.find((wanted) => !all.some((variant) => matches(variant, wanted)));
  if (unknown !== undefined) {
    throw new InputError(
      `${fallbackName} has no variant "${unknown}". It has: ${all.map(({ name }) => `"${name}"`).join(', ')}.`,
    );
  }
  const chosen = all.filter((variant) => overrides.variant?.some((wanted) => matches(variant, wanted)));
  chosen.forEach(refuseWhatNeedsProbe);
  // A question needs the variant that it compares with.
  const canAsk = ({ asked }: VariantSettings) => chosen.some(({ name }) => name === (asked?.versus ?? all[0]!.name));
  return chosen.map((variant) => (canAsk(variant) ? variant : { ...variant, asked: undefined }));
}
