// Puts a draft to the checks of `run`, so that no import writes a scenario which that refuses.
import { InputError } from '../../errors.js';
import { stepSchema } from '../flows/schema.js';
import { planStep } from '../flows/step.js';
import { newScope, type Scope } from '../flows/template.js';
import { readClientCertificate, withCertificatePaths } from '../plan/client-certificate.js';
import { GENERATED, asTemplate, findMarks, orIfRefused, type Draft, type DraftStep } from './draft.js';
import { asOneLine, summarize } from './notes.js';
import { CHANGES_DATA } from './request.js';
import { makeSettings } from './settings.js';

const MOST_REASONS = 5;

const catchRefusal = (check: () => unknown) => orIfRefused<string | undefined>(() => void check(), String);

/** Adds what the step captures to the scope, unless it is refused. */
function findRefusal(step: DraftStep, scope: Scope): string | undefined {
  const isKnown = (name: string) => scope.names.has(name) || GENERATED.has(name);
  const missing = findMarks(JSON.stringify(step), 'value').find((name) => !isKnown(name));
  if (missing) return `It needs {{${missing}}}, from a step that is switched off.`;
  const parsed = stepSchema.safeParse(makeSettings(step));
  if (!parsed.success) return `A step cannot hold its ${String(parsed.error.issues[0]?.path[0])}.`;
  // A login holds the same steps as a flow, and those to other servers too.
  return catchRefusal(() => planStep(parsed.data, { headers: [] }, scope, ['login']));
}

/** Switches off each step that would be refused, and each that needs a value of one that is off. */
function switchOffRefused({ login, flows }: Draft, folder: string): void {
  const check = (steps: DraftStep[], known: Iterable<string>) => {
    const scope = newScope(known, folder, () => 'https://example.com');
    for (const step of steps) step.off ||= findRefusal(step, scope);
    return scope.names;
  };
  const afterLogin = check(login, []);
  for (const { steps } of flows) check(steps, afterLogin);
}

function leaveOutRefusedCertificate(draft: Draft, folder: string): void {
  const { cert, key, ...rest } = draft.tls ?? {};
  const refusal = catchRefusal(() => readClientCertificate(withCertificatePaths({ cert, key }, folder)));
  if (!refusal) return;
  const keys = Object.entries({ cert, key }).flatMap(([name, file]) => (file ? `\`${name}: ${file}\`` : []));
  draft.tls = rest;
  draft.notes.push(
    asTemplate(`No client certificate is sent. ${refusal} Once that is mended, add ${keys.join(' and ')}.`),
  );
}

function refuseIfNothingIsSent({ login, flows }: Draft): void {
  const steps = flows.flatMap((flow) => flow.steps);
  if (steps.some(({ off }) => !off)) return;
  const reasons = summarize([...steps, ...login], ({ off }) => (off ? [off] : [])).slice(0, MOST_REASONS);
  const advice = steps.some(({ off }) => off === CHANGES_DATA)
    ? 'To send what changes data, add --writes.'
    : 'Mend that and import it again, or write the steps yourself, after `loadlab init` without --from.';
  const lines = reasons.map((reason) => `  ${asOneLine(reason)}`);
  throw new InputError(['None of its requests would be sent, so nothing was written.', ...lines, advice].join('\n'));
}

export function makeRunnable(draft: Draft, folder: string): void {
  switchOffRefused(draft, folder);
  refuseIfNothingIsSent(draft);
  leaveOutRefusedCertificate(draft, folder);
}
