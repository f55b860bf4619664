// What the user is told about an import, on the terminal and at the top of the scenario.
import { counted, list, verb } from '../../text/words.js';
import { asTemplate, findMarks, listSteps, type Draft, type DraftStep } from './draft.js';
import { CHANGES_DATA, mayWrite } from './request.js';

/** A file's own words must not end a comment, or steer a terminal. */
export const asOneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ').trim();

/** Each sentence once, after the steps that it is about. */
export function summarize(steps: DraftStep[], sentencesAbout: (step: DraftStep) => string[]): string[] {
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
  const files = steps.flatMap(({ bodyFile, form = {} }) =>
    [
      bodyFile ?? [],
      Object.values(form)
        .flat()
        .flatMap((part) => (typeof part === 'object' && 'file' in part ? part.file : [])),
    ].flat(),
  );
  const off = all.length - steps.length;
  const writes = draft.flows.flatMap((flow) => flow.steps).filter((step) => !step.off && mayWrite(step.method)).length;
  return [
    ...draft.notes,
    leftOut.length > 0 && `Headers that are not sent: ${list(leftOut, 20)}.`,
    ...summarize(steps, ({ differs = [] }) => differs),
    off > 0 && `Switched off: ${off} of ${counted(all.length, 'step')}. A comment at each says why.`,
    all.some((step) => step.off === CHANGES_DATA) && 'With --writes, an import leaves on those that change data.',
    writes > 0 && `${counted(writes, 'step')} may change data, and ${verb(writes, 'are', 'is')} sent in every journey.`,
    files.length > 0 && `A run sends these files of yours: ${list([...new Set(files)], Infinity)}.`,
    variables.length > 0 && `Set ${list(variables, 100)} in the environment before you run it.${basic}`,
  ].flatMap((note) => (note ? asOneLine(note) : []));
}
