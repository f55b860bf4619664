// Keys that cannot take effect with flows, or without them.
import { engineNames } from '../../model/engines.js';
import { SettingError } from '../plan/load.js';
import type { Settings } from '../schema.js';
import { holdsName } from './template.js';

/** No interpreter reads `parameters`, but JMeter itself needs them to reach its servers. */
export function refuseUnread({ parameters, jmeterServers }: Settings, beside: keyof Settings): void {
  if (parameters && !jmeterServers)
    throw new SettingError(
      'parameters',
      `\`parameters\` cannot take effect with \`${beside}\`. Remove one of the two.`,
    );
}

export function refuseStrays(settings: Settings): void {
  const first = (...keys: (keyof Settings)[]) => keys.find((key) => settings[key] !== undefined);
  if (settings.loginEvery && (settings.login ?? []).every(({ enabled }) => enabled === false))
    throw new SettingError('loginEvery', '`loginEvery` needs a `login`.');
  if (!settings.flows) {
    const key = first('login', 'data');
    if (key)
      throw new SettingError(key, `\`${key}\` needs \`flows\`, such as [{ name: Browse, steps: [{ route: / }] }].`);
    return;
  }
  const ofStep = first('route', 'method', 'body');
  if (ofStep) throw new SettingError(ofStep, `With \`flows\`, \`${ofStep}\` belongs in a step.`);
  const unused = first(...engineNames, 'waitMs', 'work');
  if (unused) throw new SettingError(unused, `\`${unused}\` cannot take effect with \`flows\`. Remove one of the two.`);
  refuseUnread(settings, 'flows');
  const named = (['headers', 'query'] as const).find((key) => Object.values(settings[key] ?? {}).some(holdsName));
  if (named) {
    throw new SettingError(
      named,
      `{{name}} is filled in only inside \`login\` and \`flows\`. Move these \`${named}\` there.`,
    );
  }
  if (settings.data && (settings.jmeterServers?.length ?? 1) > 1) {
    throw new SettingError('data', 'Several JMeter servers would each take the same rows of `data`. Use one server.');
  }
}
