import { parseBudget } from '../../model/budget.js';
import { say } from '../../caller.js';
import { InputError } from '../../errors.js';
import type { ScenarioFile } from '../file.js';
import { samenessNotes } from '../flows/unused.js';
import type { Settings } from '../schema.js';
import type { KeyPath } from '../yaml.js';
import { checkChoice } from './choice.js';
import { checkFlowLabels } from './flow-labels.js';
import { loadFlagsIn } from './load-flags.js';
import { SettingError } from './load.js';
import type { Context } from './planned-load.js';
import { completeFlags } from './script-flags.js';
import { checkUnusedScripts } from './unused-scripts.js';
import { planVariant, type VariantPlan } from './variant-plan.js';
import { expandVariants, sharedSettings, type Overrides } from './variants.js';

export interface BatchPlan {
  file: ScenarioFile;
  settings: Settings;
  /** The rounds that are run in any case. */
  repeat: number;
  /** More are added while a budget is unknown, for as long as they end within this time. */
  maxSeconds?: number;
  /** The two sides of --against are loaded at once, unless that turns out to change their figures. */
  together?: boolean;
  /** Why they are not. */
  whyInTurn?: string | undefined;
  variants: VariantPlan[];
}

/** Works out all that a batch will run. Whatever is wrong with it is found here, before any load. */
export async function planBatch(
  file: ScenarioFile,
  overrides: Overrides,
  given: Pick<Context, 'engines' | 'lookup'>,
): Promise<BatchPlan> {
  let variantIndex = -1;
  try {
    const written = sharedSettings(file.scenario, { full: overrides.full });
    const ofScript = await completeFlags(written, overrides, { ...given, folder: file.folder });
    const settings = sharedSettings(file.scenario, { ...overrides, ...ofScript });
    checkCapacity(settings);
    const loadSource = settings.capacity ? 'the capacity search' : loadSourceOf(file, overrides);
    const context = { ...given, folder: file.folder, loadSource };
    const variants: VariantPlan[] = [];
    const notes: string[] = [];
    for (const variant of expandVariants(file.scenario, settings, file.name, overrides)) {
      variantIndex = variant.index;
      const planned = await planVariant(variant, context);
      checkChoice(settings, planned);
      notes.push(...(await checkUnusedScripts(planned, settings, context)));
      notes.push(...samenessNotes(variant.settings, planned.flows));
      variants.push(planned);
    }
    checkFlowLabels(settings, variants);
    for (const note of new Set(notes)) say(note);
    return { file, settings, repeat: settings.repeat ?? 1, variants };
  } catch (error) {
    if (!(error instanceof SettingError)) throw error;
    const { key, within } = error;
    const holders = [['variants', variantIndex], ...(overrides.full ? [['full']] : []), [], ['sweep']];
    const deepestFirst = (keys: KeyPath) => [
      ...within.map((_, index) => [...keys, ...within.slice(0, within.length - index)]),
      keys,
    ];
    const paths = holders.flatMap((holder) => deepestFirst([...holder, key]));
    // What a flag set is the flag's mistake, unless it clashes with a variant's own key.
    const isOfFlag =
      Boolean(overrides[key as keyof Overrides]) && !(key in (file.scenario.variants?.[variantIndex] ?? {}));
    if (isOfFlag) throw new InputError(error.message.replace(`\`${key}\``, `--${key}`));
    throw new InputError(`${file.locate(...paths)}: ${error.message}`);
  }
}

function loadSourceOf(file: ScenarioFile, overrides: Overrides): string {
  const [flag] = loadFlagsIn(overrides);
  return flag ? `--${flag}` : file.isUnwritten ? 'the command line' : 'the scenario';
}

function checkCapacity({ capacity, budget = [], metric }: Settings): void {
  if (!capacity) return;
  if (budget.map(parseBudget).every((limit) => limit.relativeToBaseline)) {
    throw new SettingError('capacity', 'A capacity search needs a `budget` to search against, such as p95<500ms.');
  }
  if (capacity.start > capacity.max) throw new SettingError('capacity', '`start` is above `max`.');
  if (metric) throw new SettingError('metric', 'In a capacity search the capacity decides, so `metric` has no effect.');
}
