// Each engine's interpreter of flows, as files that run without loadlab beside journeys.json and data.json.
import { readFile, readdir } from 'node:fs/promises';
import { bundledPath } from '../../paths.js';
import type { LoadShape } from '../../scenario/plan/load.js';
import type { Parameter } from '../../scenario/plan/request.js';
import { setUpTls } from './jmeter-elements.js';
import { flowsPlanText } from './jmeter-flows.js';

export interface Standalone {
  /** Texts, by their paths. */
  files: Record<string, string>;
  /** To be run in that folder. */
  command: string;
  /** What the script reads from journeys.json. */
  parameters?: Record<string, string>;
}

/** Tells an export that this file beside it holds a client certificate and its key. */
export const CLIENT_CERTIFICATE: Parameter = { name: 'cert', value: 'client.pem' };

export const K6_INSECURE = 'K6_INSECURE_SKIP_TLS_VERIFY';

export async function standaloneScript(parameters: Record<string, string>): Promise<Standalone> {
  const names = ['flows.js', ...(await readdir(bundledPath('k6', 'flows'))).map((name) => `flows/${name}`)];
  const files = await Promise.all(names.map(async (name) => [name, await readFile(bundledPath('k6', name), 'utf8')]));
  return {
    files: Object.fromEntries(files),
    command: `k6 run --no-usage-report${parameters[K6_INSECURE] ? ' --insecure-skip-tls-verify' : ''} -o json=result.json flows.js`,
    parameters,
  };
}

/** The parameters become the defaults of the plan's properties. */
export async function standalonePlan(kind: LoadShape['kind'], parameters: Record<string, string>): Promise<Standalone> {
  const encoded = (sign: string) => `%${sign.charCodeAt(0).toString(16)}`;
  const defaults: Record<string, string | undefined> = {
    ...parameters,
    baseUrl: parameters.baseUrl?.replace(/[$,()&<\\]/g, encoded),
  };
  const plan = (await flowsPlanText(kind)).replace(
    /(?<=>\$\{__P\((\w+),).*(?=\)\}\d*<)/g,
    (given, name: string) => defaults[name] ?? given,
  );
  const beside = (name: string) =>
    `new File(org.apache.jmeter.services.FileServer.fileServer.baseDir + '/${name}').text`;
  const { insecure, cert } = parameters;
  const check = setUpTls(beside('certificates.groovy'), !insecure, cert && beside(cert));
  const checking = {
    'flows.jmx': plan.replace('<SetupThreadGroup', (start) => `${check}\n${start}`),
    'certificates.groovy': await readFile(bundledPath('jmeter', 'certificates.groovy'), 'utf8'),
  };
  return {
    files: insecure && !cert ? { 'flows.jmx': plan } : checking,
    command: 'jmeter -n -t flows.jmx -l result.jtl -Jjmeterengine.force.system.exit=true',
  };
}
