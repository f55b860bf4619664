import { realpathSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { InputError } from '../../errors.js';
import type { BatchPlan } from './plan.js';
import { whyInTurn } from './rounds.js';

const DEFAULT_REPEAT = 3;
const DEFAULT_WARM_UP_SECONDS = 2;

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

  // In a search, a warm-up would also make one server serve every step.
  const own = settings.capacity ? variant.settings : { warmup: DEFAULT_WARM_UP_SECONDS, ...variant.settings };
  const named = (name: string, folder: string) => ({ ...variant, settings: own, name, group: name, folder });
  const reason = whyInTurn(variant);
  return {
    file,
    settings: {
      ...settings,
      question: `Is the working tree slower than ${ref}?`,
      sweep: undefined,
    },
    repeat: settings.repeat ?? DEFAULT_REPEAT,
    together: !reason,
    whyInTurn: reason,
    variants: [named(ref, join(tree, relative(root, realpathSync(file.folder)))), named('Working tree', file.folder)],
  };
}
