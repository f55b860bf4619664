import { isSecretName } from '../../text/secret-names.js';
import { SettingError, type LoadShape } from '../plan/load.js';
import type { Lookup } from '../plan/placeholders.js';
import type { Parameter } from '../plan/request.js';
import type { Settings } from '../schema.js';
import { withStandIns } from './addresses.js';
import { readTable } from './data.js';
import type { Journeys, PlannedFlows, Step } from './journeys.js';
import { timesOf } from './measures.js';
import { mistakeAt } from './place.js';
import { headersAt, planSteps } from './step.js';
import { refuseStrays } from './strays.js';
import { newScope, type Scope } from './template.js';
import { usesColumn } from './unused.js';

/** k6 copies what each of them got at login into every VU. */
const MOST_ARRIVING_USERS = 500;

const capturedBy = (steps: Step[]) => steps.flatMap(({ checks }) => checks.flatMap(({ captureAs }) => captureAs ?? []));

function flowsOf(settings: Settings, scope: Scope): Pick<Journeys, 'login' | 'flows'> {
  const inherited = { ...settings, headers: headersAt(settings.headers, []) };
  const login = planSteps(settings.login ?? [], inherited, scope, ['login']);
  const flows = (settings.flows ?? []).flatMap(({ name, weight = 1, enabled, ...flow }, index, all) => {
    if (all.findIndex((other) => other.name === name) !== index) {
      throw mistakeAt(['flows', index, 'name'], `Two flows are named "${name}". Give each its own name.`);
    }
    if (enabled === false) return [];
    const headers = [...inherited.headers, ...headersAt(flow.headers, ['flows', index])];
    const own = { ...scope, names: new Set(scope.names), switchedOff: new Set(scope.switchedOff) };
    const steps = planSteps(flow.steps, { ...inherited, headers }, own, ['flows', index, 'steps']);
    return steps.length > 0 ? { name, weight, steps } : [];
  });
  if (flows.length === 0)
    throw new SettingError('flows', 'Every step is switched off. Remove `enabled: false` from one.');
  const total = flows.reduce((sum, { weight }) => sum + weight, 0);
  return { login, flows: flows.map(({ name, weight, steps }) => ({ name, share: weight / total, steps })) };
}

/** What the engines' runtimes are given, or undefined for a scenario without flows. */
export function planFlows(
  settings: Settings,
  folder: string,
  lookup: Lookup,
  fillsNames = true,
): PlannedFlows | undefined {
  if (fillsNames) refuseStrays(settings);
  if (!settings.flows) return undefined;
  const { columns, rows } = settings.data ? readTable(settings.data, folder) : { columns: [], rows: [{}] };
  const scope = newScope(columns, folder, withStandIns(settings, lookup), fillsNames);
  const { login, flows } = flowsOf(settings, scope);
  const environment = [...scope.variables].map(([name, place]): [string, string] => {
    const value = scope.lookup(name);
    if (value) return [name, value];
    throw mistakeAt(place, `This needs the environment variable ${name}, which is not set or empty.`);
  });
  // A password goes by many names, in many languages, but it is always sent at login.
  const isSecret = (column: string) => isSecretName(column) || usesColumn(login, column);
  return {
    journeys: {
      login,
      flows,
      variables: [...scope.variables.keys()],
      secretColumns: columns.filter(isSecret),
      secretCaptures: [
        ...new Set([...capturedBy(login), ...capturedBy(flows.flatMap(({ steps }) => steps)).filter(isSecretName)]),
      ],
      arrivingUsers: login.length > 0 ? Math.min(rows.length, MOST_ARRIVING_USERS) : rows.length,
      ...(settings.loginEvery && { loginEverySeconds: settings.loginEvery }),
      ...timesOf(login, flows, Boolean(settings.loginEvery)),
    },
    data: {
      rows,
      files: scope.files.map((file) => file.toString('base64')),
      environment: Object.fromEntries(environment),
    },
  };
}

/** An engine takes seconds to load a million rows, so it gets only those that the load has users for. */
export function flowParameters({ journeys, data: all }: PlannedFlows, shape: LoadShape | null): Parameter[] {
  const users =
    !shape || shape.kind === 'open' ? journeys.arrivingUsers : shape.kind === 'burst' ? shape.size : shape.users;
  const data = { ...all, rows: all.rows.slice(0, users) };
  // JMeter's open plan waits for stragglers by this.
  const timeoutSeconds = String(journeys.longestSeconds.journey);
  const values = { journeys: JSON.stringify(journeys), journeyData: JSON.stringify(data), timeoutSeconds };
  return Object.entries(values).map(([name, value]) => ({ name, value }));
}
