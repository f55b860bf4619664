import { say, unlessInterrupted } from '../../caller.js';
import { InputError } from '../../errors.js';
import { groupBy } from '../../model/numbers.js';
import { jobsOf } from '../../model/prometheus.js';
import type { PrometheusPlan } from '../../scenario/plan/prometheus.js';
import { type Mask, masker } from '../../text/masks.js';
import { list } from '../../text/words.js';
import { clockOf, PrometheusError, rangeOf, samplesOf } from './api.js';
import { recently, serviceSelector } from './fetch.js';

async function check(plan: PrometheusPlan, mask: (text: string) => string): Promise<void> {
  const refusing = (subject: string) => (error: unknown) => {
    if (!(error instanceof PrometheusError)) throw error;
    throw new InputError(mask(`${subject}Prometheus at ${plan.url} ${error.message}`));
  };
  // The server has just answered, so one query that it found too heavy may well pass after the run.
  const unlessTemporary = (subject: string) => (error: unknown) => {
    if (!(error instanceof PrometheusError && error.isTemporary)) throw error;
    say(mask(`For ${subject}, Prometheus ${error.message} It is asked again after each run.`));
    return null;
  };
  // No refusal, since the service may be yet to start, and some metrics appear only under load.
  const sayEmpty = (subject: string) => say(mask(`Prometheus has nothing for ${subject} so far.`));

  const nowMs = Date.now() - (await clockOf(plan).catch(refusing(''))).offsetMs;
  for (const { name, query } of plan.queries) {
    const lines = await rangeOf(plan, query, { fromMs: nowMs, toMs: nowMs }, 1000)
      .catch(unlessTemporary(`"${name}"`))
      .catch(refusing(`The query of "${name}" cannot be used. `));
    if (lines?.length === 0) sayEmpty(`"${name}"`);
  }
  if (!plan.matchers) return;
  const lines = await samplesOf(plan, serviceSelector(plan.matchers), recently(nowMs))
    .catch(unlessTemporary("the service's metrics"))
    .catch(refusing(''));
  if (!lines) return;
  if (lines.length === 0) sayEmpty(`a service with ${plan.matchers.join(', ')}`);
  const jobs = jobsOf(lines);
  if (jobs.length < 2) return;
  const advice = `Choose the service, as in \`labels: { job: ${jobs[0]} }\`.`;
  throw new InputError(mask(`Prometheus has the figures of several jobs: ${list(jobs, 10)}. ${advice}`));
}

/** Refuses an address, a token or a query that Prometheus does not take, before any load is spent on it. */
export async function checkPrometheus(variants: { prometheus?: PrometheusPlan; secrets: Mask[] }[]): Promise<void> {
  for (const [variant] of groupBy(variants, ({ prometheus }) => JSON.stringify(prometheus))) {
    const { prometheus, secrets } = variant!;
    if (prometheus) await unlessInterrupted(check(prometheus, masker([...prometheus.secrets, ...secrets])));
  }
}
