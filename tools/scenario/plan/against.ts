import { realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { InputError } from '../../errors.js';
import { parseBudget } from '../../model/budget.js';
import type { BatchPlan } from './plan.js';

const DEFAULT_REPEAT = 3;
const DEFAULT_LIMITS = ['p95<=+10%', 'error-rate<=+1%', '*:p95<=+25%'];
const DEFAULT_SEARCH_LIMITS = ['capacity>=-10%'];

/** What a service loads is checked when it runs, but nothing shows which sources a build has read. */
function refuseBuildFromWorkingTree({ file, settings: { build = '' } }: BatchPlan, root: string): void {
  const starts = new Set([root, resolve(root), resolve(file.folder, relative(realpathSync(file.folder), root))]);
  if (
    ![...starts].some((start) =>
      build
        .split(start)
        .slice(1)
        .some((rest) => !/^[\w.-]/.test(rest)),
    )
  )
    return;
  throw new InputError(
    `${file.locate(['build'])}: \`build\` names the working tree by its full path, so both variants would run the same code. Make the path relative.`,
  );
}

/** Makes two variants of a plan's one: the commit `ref`, checked out at `tree`, and the working tree at `root`. */
export function planAgainst(plan: BatchPlan, { ref, root }: { ref: string; root: string }, tree: string): BatchPlan {
  const { file, settings, variants } = plan;
  const [variant] = variants;
  if (!variant || variants.length > 1) {
    const names = variants.map(({ name }) => `"${name}"`).join(', ');
    throw new InputError(`--against compares two trees on one variant. Choose one with --variant: ${names}.`);
  }
  if (variant.target !== 'command') {
    throw new InputError(
      `${file.locate(['url'])}: --against has to start each tree's own service. Give the scenario a \`command\`, and leave out --url.`,
    );
  }
  refuseBuildFromWorkingTree(plan, root);

  const budget = settings.budget ?? [];
  const hasOwnLimits = budget.some((text) => parseBudget(text).relativeToBaseline);
  const limits = hasOwnLimits ? [] : settings.capacity ? DEFAULT_SEARCH_LIMITS : DEFAULT_LIMITS;
  const named = (name: string, folder: string) => ({ ...variant, name, group: name, folder });
  return {
    file,
    settings: {
      ...settings,
      question: `Is the working tree slower than ${ref}?`,
      budget: [...budget, ...limits],
      sweep: undefined,
    },
    repeat: settings.repeat ?? DEFAULT_REPEAT,
    variants: [named(ref, join(tree, relative(root, realpathSync(file.folder)))), named('Working tree', file.folder)],
  };
}
