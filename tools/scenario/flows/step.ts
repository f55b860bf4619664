import { DEFAULT_TIMEOUT_SECONDS, asUrlText } from '../plan/request.js';
import type { Settings } from '../schema.js';
import { bodyOf } from './body.js';
import { capturesOf, expectationsOf, statusesIn } from './checks.js';
import type { Step, Template } from './journeys.js';
import { mistakeAt, type Place } from './place.js';
import type { StepSettings } from './schema.js';
import { splitRoute } from './server.js';
import { joined, pairsOf, templateOf, type Scope } from './template.js';

/** What a step takes over from its flow and the scenario. Of two headers with one name, the later holds. */
export interface Inherited extends Pick<Settings, 'query' | 'timeout' | 'okStatuses' | 'followRedirects'> {
  headers: { name: string; value: string; place: Place }[];
}

const SUCCESSES = Array.from({ length: 100 }, (_, index) => 200 + index);
const REDIRECTS = [301, 302, 303, 307, 308];
const POLL_MS = 1000;

export function headersAt(headers: Record<string, string> = {}, holder: Place | readonly []): Inherited['headers'] {
  return Object.entries(headers).map(([name, value]) => ({
    name,
    value: value.trim(),
    place: [...holder, 'headers', name],
  }));
}

function pathOf(route: string, { query = {} }: StepSettings, inherited: Inherited, scope: Scope, place: Place) {
  const path = templateOf(route, 'url', scope, [...place, 'route'], asUrlText);
  const shared = Object.fromEntries(Object.entries(inherited.query ?? {}).filter(([name]) => !(name in query)));
  const searches = [pairsOf(shared, scope, ['query']), pairsOf(query, scope, [...place, 'query'])].filter(
    ({ length }) => length,
  );
  return joined([
    ...path,
    ...searches.flatMap((search, index) => [index || route.includes('?') ? '&' : '?', ...search]),
  ]);
}

function planUntil(step: StepSettings, { timeoutSeconds, thinkMs }: Step, scope: Scope, place: Place) {
  const statuses = statusesIn(step, 'until', place);
  const ofStatus = statuses && {
    source: { status: true as const, pattern: statuses.join('|') },
    failure: `expected the status ${statuses.join(' or ')}`,
  };
  const checks = [ofStatus ?? [], expectationsOf(step, 'until', scope, place)].flat();
  if (checks.length === 0) throw mistakeAt([...place, 'until'], 'Give what to wait for, such as { $.state: done }.');
  const pauseMs: Step['thinkMs'] = step.think ? thinkMs : [POLL_MS, POLL_MS];
  if (pauseMs[0] >= timeoutSeconds * 1000) {
    const problem = `The pause between tries would use up the \`timeout\` of ${timeoutSeconds} s.`;
    throw mistakeAt([...place, 'until'], `${problem} Give a longer \`timeout\`, or a shorter \`think\`.`);
  }
  const timed = checks.map((check) => ({ ...check, failure: `${check.failure} within ${timeoutSeconds} s` }));
  return { checks: timed, pauseMs };
}

/** Adds what the step captures to the scope. */
export function planStep(step: StepSettings, shared: Inherited, scope: Scope, place: Place): Step {
  const { server, rest } = splitRoute(step.route, scope, [...place, 'route']);
  // The scenario's headers and query may hold secrets that are for the target alone.
  const inherited = server ? { ...shared, headers: [], query: {} } : shared;
  const route = server ? rest : rest.replace(/^\/?/, '/');
  const given = new Map(
    [...inherited.headers, ...headersAt(step.headers, place)].map((each) => [each.name.toLowerCase(), each]),
  );
  const content = bodyOf(step, given.get('content-type')?.value, scope, place);
  if (content) given.set('content-type', { name: 'Content-Type', value: content.type, place });
  const headers = [...given.values()].map(({ name, value, place: at }): [string, Template] => {
    const template = templateOf(value, 'header', scope, at);
    if (!template.some((piece) => typeof piece === 'string' && /[^\t -~]/.test(piece))) return [name, template];
    throw mistakeAt(at, `The header ${name} holds a line break or a character outside ASCII. Encode it.`);
  });
  const method = step.method ?? (content ? 'POST' : 'GET');
  const [least, most] = step.think ?? [0, 0];
  const okStatuses = [
    ...(statusesIn(step, 'expect', place) ?? [...SUCCESSES, ...(step.okStatuses ?? inherited.okStatuses ?? [])]),
    ...(statusesIn(step, 'until', place) ?? []),
  ];
  const follows = step.followRedirects ?? inherited.followRedirects;
  const made: Step = {
    // From the template, so that no value becomes part of a label.
    name: step.name ?? `${method} ${(server ? step.route.replace(/^\w+:\/\//, '') : route).split('?')[0]}`,
    method,
    ...(server && { server }),
    path: pathOf(route, step, inherited, scope, place),
    headers,
    body: content?.body ?? null,
    timeoutSeconds: step.timeout ?? inherited.timeout ?? DEFAULT_TIMEOUT_SECONDS,
    okStatuses,
    ...(follows && { redirects: REDIRECTS.filter((status) => !okStatuses.includes(status)) }),
    checks: [...expectationsOf(step, 'expect', scope, place), ...capturesOf(step, place)],
    thinkMs: [Math.round(least * 1000), Math.round(most * 1000)],
  };
  if (step.until) made.until = planUntil(step, made, scope, place);
  for (const { captureAs } of made.checks) if (captureAs) scope.names.add(captureAs);
  return made;
}

/** The steps that are switched on. */
export function planSteps(steps: StepSettings[], inherited: Inherited, scope: Scope, place: Place): Step[] {
  return steps.flatMap((step, index) => {
    if (step.enabled !== false) return planStep(step, inherited, scope, [...place, index]);
    for (const name of Object.keys(step.capture ?? {})) scope.switchedOff.add(name);
    return [];
  });
}
