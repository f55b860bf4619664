import { delimiter } from 'node:path';
import { firstRuns, reportOf, serverLogIn, workFolder } from '../run/support.js';

/** Sends a service a second of load through `loadlab run`, with the programs of `first` ahead on the PATH. */
export async function runService(t, scenario, files, { first, args = [] } = {}) {
  const load = scenario.users ? {} : { rate: 10, duration: '1s' };
  const folder = workFolder(t, { 's.yaml': { route: '/', ...load, ...scenario }, ...files });
  const env = { PATH: [first ?? [], process.env.PATH].flat().join(delimiter), npm_config_update_notifier: 'false' };
  const report = await reportOf(folder, ['run', 's.yaml', ...args], { env });
  const [run] = firstRuns(report);
  const warnings = [...report.warnings, ...run.warnings].filter(({ code }) => code.startsWith('probe-'));
  return {
    run,
    folder,
    warning: warnings.map(({ message }) => message).join('\n'),
    log: serverLogIn(folder),
  };
}
