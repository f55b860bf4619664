import { InputError } from '../../errors.js';
import { quotedChoice, quotedChoices, windowProblem, type Choice } from '../../model/choice.js';
import { redact } from '../../text/redact.js';
import { list } from '../../text/words.js';
import type { Batch } from './batch.js';
import { kindOf, type Input } from './inputs.js';

export function checkChoice(choice: Choice, inputs: Input[]): void {
  const problem = windowProblem(choice);
  if (problem) throw new InputError(problem);
  const [key] = Object.keys(choice);
  const stored = key && inputs.find(({ path }) => kindOf(path) === 'report');
  if (!stored) return;
  throw new InputError(
    `--${key} needs the single requests, which ${stored.path} lacks. Name its result files or folder.`,
  );
}

/** Refuses a choice that leaves no run a request, and a part of it that no run has a match for. */
export function checkEffect(choice: Choice, { variants }: Batch): void {
  const runs = variants.flatMap((variant) => variant.runs).filter((run) => run.choice);
  if (runs.length === 0 || Object.keys(choice).length === 0) return;
  if (runs.every(({ summary }) => summary.requests === 0)) throw new InputError(redact(runs[0]!.problem!));
  const isUnmatched = (quoted: string) => runs.every((run) => run.choice!.unmatched.includes(quoted));
  if (choice.by && isUnmatched(quotedChoice('by', choice.by))) {
    throw new InputError(
      `No request has the tag "${choice.by}". --by takes a tag of k6, such as scenario or group, Gatling's scenario or group, or JMeter's thread-group.`,
    );
  }
  const unmatched = quotedChoices(choice, ['include', 'exclude', 'fold']).find(isUnmatched);
  if (unmatched === undefined) return;
  const names = new Set(runs.flatMap(({ labels }) => labels.map(({ name }) => `"${redact(name)}"`)));
  throw new InputError(
    `${redact(unmatched)} matches no label. It is a regular expression, and the report would have ${list([...names], 6)}.`,
  );
}
