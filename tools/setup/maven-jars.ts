import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { create } from 'xmlbuilder2';
import { provide } from './provide.js';
import { java } from './recipes/java.js';
import { maven } from './recipes/maven.js';
import { runStep } from './step.js';

const COPY_GOAL = 'org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies';

/** Runs Maven on the pom.xml in `folder`, with a repository of its own, so that the user's stays as it is. */
export async function runMaven(activity: string, folder: string, args: string[]): Promise<void> {
  await provide(java);
  const { command, env } = await provide(maven);
  await runStep(activity, {
    name: 'Maven',
    command,
    args: ['--batch-mode', '--quiet', '--strict-checksums', '-Dmaven.repo.local=repository', ...args],
    cwd: folder,
    env,
    errorLine: /\[ERROR\] (?!To see|Re-run|For more|\[Help|-> \[Help|\s*$)/,
  });
  await rm(join(folder, 'repository'), { recursive: true, maxRetries: 3 });
}

/** Fetches each `group:artifact:version` and what it needs. Gives the folder of the jars, which lies in `work`. */
export async function fetchJars(title: string, work: string, artifacts: string[]): Promise<string> {
  const dependency = artifacts.map((name) => {
    const [groupId, artifactId, version] = name.split(':');
    return { groupId, artifactId, version };
  });
  const project = { modelVersion: '4.0.0', groupId: 'loadlab', artifactId: 'jars', version: '1' };
  await mkdir(work, { recursive: true });
  await writeFile(join(work, 'pom.xml'), create({ project: { ...project, dependencies: { dependency } } }).end());
  await runMaven(`Installing ${title}`, work, [COPY_GOAL, '-DincludeScope=runtime', '-DoutputDirectory=jars']);
  return join(work, 'jars');
}
