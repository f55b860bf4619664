// A single request as a flow of one step, for what only the interpreters of flows can do.
import { engineNames } from '../../model/engines.js';
import { SettingError } from '../plan/load.js';
import type { Settings } from '../schema.js';
import { refuseStrays, refuseUnread } from './strays.js';

/** Its braces are text, so it is planned without filling in names. */
export function asOneStep(settings: Settings): Settings {
  const { route = '/', method, body, query, waitMs, work } = settings;
  const ofBundledApi = Object.entries({ waitMs, work }).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, String(value)]],
  );
  const steps = [{ route, method, body, query: { ...query, ...Object.fromEntries(ofBundledApi) } }];
  return { ...settings, flows: [{ name: 'Request', steps }] };
}

/** An engine's own way to follow a redirect would take the load to any server. */
export function withRedirectsAsFlow(settings: Settings): Settings {
  if (!settings.followRedirects || settings.flows) return settings;
  if (settings.route === undefined || engineNames.some((name) => settings[name])) {
    throw new SettingError(
      'followRedirects',
      'loadlab follows redirects only for a `route` or `flows`. A script or plan decides that itself.',
    );
  }
  refuseStrays(settings);
  refuseUnread(settings, 'followRedirects');
  return asOneStep(settings);
}
