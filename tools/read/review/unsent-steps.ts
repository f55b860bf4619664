import type { RunChoice } from '../../model/choice.js';
import { LabelChooser } from '../collect/chooser.js';
import { keptName } from '../collect/labels.js';
import type { Draft } from './draft.js';

/** The steps of which the file has no sample, unless the user left them out. */
export function unsentStepsOf({ sentSteps }: Draft, choice: RunChoice): string[] {
  const chooser = LabelChooser.of(choice);
  return (choice.steps ?? [])
    .map(keptName)
    .filter((name) => !sentSteps.has(name) && !chooser?.choose(name, 'request', {}).isLeftOut);
}
