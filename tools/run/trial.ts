import { RunError } from '../errors.js';
import { forOneGenerator } from '../scenario/plan/engine.js';
import type { LoadShape } from '../scenario/plan/load.js';
import { runFiles } from '../store/layout.js';
import type { Failure } from './notes.js';
import { describeCause, describeExchange } from './replies.js';
import { longestSeconds, start, type Sender } from './send.js';

/** The scenario does not fit the server, so the rest of the batch would only fail too. */
export class TrialError extends RunError {}

/** Has the first user log in and take each flow once, by the engine that will make the load. */
export async function tryFlows(sender: Sender, folder: string): Promise<void> {
  const { flows, engine } = sender.plan;
  if (!flows) return;
  // One user cannot be shared, so the trial is sent from here.
  const settings = forOneGenerator(sender.plan.settings, [engine]);
  const plan = { ...sender.plan, settings };
  const shape: LoadShape = { kind: 'closed', users: 1, rampUpSeconds: 0, loops: flows.journeys.flows.length };
  const { problem, output, failures } = await start(
    { ...sender, plan },
    {
      script: await engine.scriptFor(shape.kind, settings),
      parameters: [...engine.loadParameters(shape, settings), { name: 'trial', value: 'true' }],
      logFile: runFiles(folder).log('trial'),
      limitSeconds: longestSeconds(plan, shape),
      phase: 'trying each flow',
    },
  );
  const [first, ...others] = failures;
  if (first) {
    const told = (failure: Failure) => {
      const hint = /^HTTP 3/.test(failure.cause)
        ? ' If this redirect is right, give its status as `okStatuses`. Within the target, `followRedirects: true` follows it.'
        : '';
      const where = failure.isLogin ? 'the login' : `the flow "${failure.flow}"`;
      return `The step "${failure.label}" of ${where} failed: ${describeCause(failure)}.${hint}${describeExchange(failure)}`;
    };
    throw new TrialError(`No load was sent, since the trial failed. ${[first, ...others].map(told).join('\n    ')}`);
  }
  if (problem) throw new RunError(`During the trial of the flows: ${problem}${output}`);
}
