import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { unzipSync } from 'fflate';
import { fetchJars } from './maven-jars.js';

const MODULES = ['', '_core', '_http', '_components', '_functions', '_java', '_config'];

/** Maven Central has JMeter's jars but no distribution. This lays them out as the distribution does. */
export async function assembleJmeter(home: string, version: string): Promise<void> {
  const work = join(home, 'work');
  for (const folder of ['bin', 'lib/ext', 'lib/junit']) await mkdir(join(home, folder), { recursive: true });
  const artifacts = MODULES.map((module) => `org.apache.jmeter:ApacheJMeter${module}:${version}`);
  const jars = await fetchJars('JMeter', work, artifacts);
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

async function unpackSettings(jar: string, home: string): Promise<void> {
  const files = unzipSync(await readFile(jar), { filter: ({ name }) => /^bin\/.*[^/]$/.test(name) });
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(home, name)), { recursive: true });
    await writeFile(join(home, name), content);
  }
}
