import { interruption, say } from '../../caller.js';
import { ExplainedError, RunError } from '../../errors.js';
import type { Runtime } from '../runtime.js';
import { buildHookingProbe, buildProbe } from './build.js';
import { mayStartJava } from './detect.js';

function attachBy(flag: string): Runtime['attach'] {
  return (path, { env }) => {
    // Java splits the variable at spaces outside quotes, and knows no escapes.
    const option = (flag + path).replace(/[\s']+|"+/g, (text) => (text[0] === '"' ? `'${text}'` : `"${text}"`));
    return { JAVA_TOOL_OPTIONS: [option, env.JAVA_TOOL_OPTIONS].filter(Boolean).join(' ') };
  };
}

/** The plain agent says in the file of calls that it has none. */
function goWithoutHooks(error: unknown): Promise<string> {
  interruption().throwIfAborted();
  if (!(error instanceof ExplainedError)) throw error;
  say(`The JVM probe's hooks could not be built. ${error.message}`);
  return buildProbe();
}

export const jvm: Runtime = {
  title: 'JVM',
  mayRun: mayStartJava,
  async probe({ recordsCalls } = { recordsCalls: false }) {
    const path = await (recordsCalls ? buildHookingProbe().catch(goWithoutHooks) : buildProbe());
    // Java would take the rest for the agent's options, and refuse to start.
    if (path.includes('=')) {
      throw new RunError(`Java cannot load ${path}, which has "=" in it. Set LOADLAB_CACHE to another folder.`);
    }
    return path;
  },
  attach: attachBy('-javaagent:'),
  tracedShare: 1,
  conflicts: [
    {
      sign: /jdk\.module\.addmods: .*java\.instrument|turns Java's AOT cache off/,
      reason: 'Java does not use an AOT cache, or all of a CDS archive, together with -javaagent.',
      // The same agent without the module that -javaagent adds, which only a program on the class path has anyway.
      attach: attachBy('-agentlib:instrument='),
    },
  ],
};
