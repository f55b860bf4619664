// What the user is told about an import, on the terminal and at the top of the scenario.
import { counted, list } from '../../text/words.js';
import { asTemplate, findMarks, listSteps, type Draft, type DraftStep } from './draft.js';

/** A file's own words must not end a comment, or steer a terminal. */
export const asOneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ').trim();

/** Each sentence once, after the steps that it is about. */
function summarize(steps: DraftStep[], sentencesAbout: (step: DraftStep) => string[]): string[] {
  const groups = new Map<string, { first: DraftStep; others: number }>();
  for (const step of steps) {
    for (const sentence of new Set(sentencesAbout(step))) {
      const group = groups.get(sentence);
      if (group) group.others++;
      else groups.set(sentence, { first: step, others: 0 });
    }
  }
  return [...groups].map(([sentence, { first, others }]) => {
    const more = others > 0 ? ` and ${counted(others, 'more step')}` : '';
    return `${first.method} ${asTemplate(first.route.split('?')[0]!)}${more}: ${sentence}`;
  });
}

export function listNotes(draft: Draft): string[] {
  const all = listSteps(draft);
  const steps = all.filter(({ off }) => !off);
  const variables = findMarks(JSON.stringify([draft.url, steps]), 'variable');
  const basic = variables.some((name) => name.startsWith('BASIC_AUTH'))
    ? ' BASIC_AUTH is user:password in Base64.'
    : '';
  const leftOut = [...new Set(steps.flatMap((step) => step.leftOut ?? []).map((name) => name.toLowerCase()))];
  const off = all.length - steps.length;
  return [
    ...draft.notes,
    leftOut.length > 0 && `Headers that are not sent: ${list(leftOut, 20)}.`,
    ...summarize(steps, ({ differs = [] }) => differs),
    off > 0 && `Switched off: ${off} of ${counted(all.length, 'step')}. A comment at each says why.`,
    draft.flows.every((flow) => flow.steps.every((step) => step.off)) &&
      'Every step is switched off. Before you run it, remove `enabled: false` from those that you want.',
    variables.length > 0 && `Set ${list(variables, 100)} in the environment before you run it.${basic}`,
  ].flatMap((note) => (note ? asOneLine(note) : []));
}
