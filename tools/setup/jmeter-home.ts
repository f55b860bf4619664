import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { unzipSync } from 'fflate';
import { create } from 'xmlbuilder2';
import { provide } from './provide.js';
import { java } from './recipes/java.js';
import { maven } from './recipes/maven.js';
import { runStep } from './step.js';

const MODULES = ['', '_core', '_http', '_components', '_functions', '_java', '_config'];
const COPY_GOAL = 'org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies';

/** Maven Central has JMeter's jars but no distribution. This lays them out as the distribution does. */
export async function assembleJmeter(home: string, version: string): Promise<void> {
  const work = join(home, 'work');
  for (const folder of ['work', 'bin', 'lib/ext', 'lib/junit']) await mkdir(join(home, folder), { recursive: true });
  const jars = await fetchJars(work, version);
  for (const name of await readdir(jars)) {
    const module = /^(ApacheJMeter\w*)-/.exec(name)?.[1];
    const jar = join(jars, name);
    if (module === 'ApacheJMeter_config') await unpackSettings(jar, home);
    else if (module === 'ApacheJMeter') await rename(jar, join(home, 'bin', `${module}.jar`));
    else if (module) await rename(jar, join(home, 'lib', 'ext', `${module}.jar`));
    else await rename(jar, join(home, 'lib', name));
  }
  await rm(work, { recursive: true, maxRetries: 3 });
}

async function fetchJars(work: string, version: string): Promise<string> {
  const dependency = MODULES.map((module) => ({
    groupId: 'org.apache.jmeter',
    artifactId: `ApacheJMeter${module}`,
    version,
  }));
  const project = { modelVersion: '4.0.0', groupId: 'loadlab', artifactId: 'jmeter', version };
  await writeFile(join(work, 'pom.xml'), create({ project: { ...project, dependencies: { dependency } } }).end());
  await provide(java);
  const { command, env } = await provide(maven);
  await runStep('Installing JMeter', {
    name: 'Maven',
    command,
    args: [
      ...['--batch-mode', '--quiet', '--strict-checksums', '-Dmaven.repo.local=repository'],
      ...[COPY_GOAL, '-DincludeScope=runtime', '-DoutputDirectory=jars'],
    ],
    cwd: work,
    env,
    errorLine: /\[ERROR\] (?!To see|Re-run|For more|\[Help|-> \[Help|\s*$)/,
  });
  return join(work, 'jars');
}

async function unpackSettings(jar: string, home: string): Promise<void> {
  const files = unzipSync(await readFile(jar), { filter: ({ name }) => /^bin\/.*[^/]$/.test(name) });
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(home, name)), { recursive: true });
    await writeFile(join(home, name), content);
  }
}
