import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { copyFile, mkdir, rm, writeFile } from 'node:fs/promises';
import { basename, delimiter, join, sep } from 'node:path';
import { zipSync } from 'fflate';
import { say } from '../../caller.js';
import { bundledPath } from '../../paths.js';
import { cacheFolder, fillOnce } from '../../setup/cache.js';
import { fetchJars } from '../../setup/maven-jars.js';
import { provide } from '../../setup/provide.js';
import { jdk } from '../../setup/recipes/jdk.js';
import { runStep } from '../../setup/step.js';

const AGENT = 'loadlab-probe.jar';
const MANIFEST = 'Premain-Class: loadlab.probe.Agent';
const ASM = 'org.ow2.asm:asm-commons:9.11.1';
export const probeFolder = bundledPath('tools', 'runtimes', 'jvm', 'probe');
export const hooksFolder = bundledPath('tools', 'runtimes', 'jvm', 'hooks');

/** Builds the agent in the cache, and gives its jar. Any JDK makes one that Java 8 and newer load. */
export function buildProbe(): Promise<string> {
  return buildOnce('the JVM probe', [probeFolder], async (build, classes) => {
    await compile(probeFolder, classes);
    await writeFile(join(build, AGENT), jarOf(classes, MANIFEST));
  });
}

/** The extra run's agent. It is another, as the mere right to change classes costs a JVM time. */
export function buildHookingProbe(): Promise<string> {
  return buildOnce("the JVM probe's hooks", [probeFolder, hooksFolder], async (build, classes) => {
    const asm = await provideAsm();
    await compile(probeFolder, classes);
    await writeFile(join(build, AGENT), jarOf(classes, `${MANIFEST}\nCan-Retransform-Classes: true`));
    await compile(hooksFolder, classes, [], asm);
    for (const jar of asm) await copyFile(jar, join(build, basename(jar)));
    const classPath = `Class-Path: ${asm.map((jar) => basename(jar)).join('\n  ')}`;
    await writeFile(join(build, 'loadlab-hooks.jar'), jarOf(classes, classPath));
  });
}

/** The jars of the bytecode library that the hooks stand on. */
export async function provideAsm(): Promise<string[]> {
  const folder = join(cacheFolder(), ASM.replace(/.*:/, 'asm-'));
  await fillOnce(folder, 'ASM', async () => {
    say(`Installing ${ASM} from Maven Central into ${folder}`);
    await fetchJars('ASM', folder, [ASM]);
  });
  return filesIn(folder, '.jar').map((jar) => join(folder, jar));
}

async function buildOnce(
  title: string,
  sources: string[],
  fill: (build: string, classes: string) => Promise<void>,
): Promise<string> {
  const hash = createHash('sha256').update(ASM);
  for (const folder of sources) {
    for (const file of filesIn(folder, '.java')) hash.update(readFileSync(join(folder, file)));
  }
  const build = join(cacheFolder(), 'builds', `jvm-probe-${hash.digest('hex').slice(0, 16)}`);
  await fillOnce(build, title, async () => {
    say(`Building ${title}`);
    await fill(build, join(build, 'classes'));
    await rm(join(build, 'classes'), { recursive: true, maxRetries: 3 });
  });
  return join(build, AGENT);
}

/** Compiles the sources under `folder` for Java 8. */
export async function compile(
  folder: string,
  classes: string,
  options: string[] = [],
  jars: string[] = [],
): Promise<void> {
  const { command, env, version } = await provide(jdk);
  await mkdir(classes, { recursive: true });
  await runStep('Compiling Java', {
    name: `javac ${version}`,
    command,
    args: [
      ...['--release', '8', '-encoding', 'UTF-8', '-proc:none', '-d', classes],
      ...['-classpath', [classes, ...jars].join(delimiter)],
      ...options,
      ...filesIn(folder, '.java'),
    ],
    cwd: folder,
    env,
    errorLine: /\b(error|warning):/,
  });
}

export function jarOf(classes: string, manifestLine: string): Uint8Array {
  const entries = filesIn(classes, '.class').map((file) => [
    file.replaceAll(sep, '/'),
    readFileSync(join(classes, file)),
  ]);
  const manifest = Buffer.from(`Manifest-Version: 1.0\n${manifestLine}\n`);
  return zipSync({ 'META-INF/MANIFEST.MF': manifest, ...Object.fromEntries(entries) });
}

function filesIn(folder: string, extension: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith(extension))
    .sort();
}
