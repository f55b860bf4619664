// Puts each step to the checks of `run`, so that no import writes a scenario which that refuses.
import { InputError } from '../../errors.js';
import { planFlows } from '../flows/plan.js';
import { flowKeys } from '../flows/schema.js';
import { GENERATED, findMarks, replaceValueMarks, type Draft, type DraftStep } from './draft.js';
import { makeSettings } from './settings.js';

function findRefusal(step: DraftStep, folder: string): string | undefined {
  // Alone, it has nothing captured before it.
  const alone = JSON.parse(replaceValueMarks(JSON.stringify(step), () => 'uuid')) as DraftStep;
  // A login holds the same steps as a flow, and those to other servers too.
  const parsed = flowKeys.login.safeParse(JSON.parse(JSON.stringify([makeSettings(alone)])));
  if (!parsed.success) return `A step cannot hold its ${String(parsed.error.issues[0]?.path[1])}.`;
  try {
    planFlows(
      { login: parsed.data, flows: [{ name: 'Any', steps: [{ route: '/' }] }] },
      folder,
      () => 'https://example.com',
    );
    return undefined;
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

/** Switches off each step that would be refused, and each that needs a value of one that is off. */
export function switchOffRefused({ login, flows }: Draft, folder: string): void {
  const check = (steps: DraftStep[], known: Set<string>) => {
    for (const step of steps.filter(({ off }) => !off)) {
      const missing = findMarks(JSON.stringify(step), 'value').find((name) => !known.has(name));
      step.off = missing ? `It needs {{${missing}}}, from a step that is switched off.` : findRefusal(step, folder);
      if (!step.off) for (const name of Object.keys(step.capture ?? {})) known.add(name);
    }
    return known;
  };
  const afterLogin = check(login, new Set(GENERATED.keys()));
  for (const { steps } of flows) check(steps, new Set(afterLogin));
}
