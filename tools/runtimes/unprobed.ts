import { list } from '../text/words.js';
import { runtimes } from './list.js';
import type { Runtime } from './runtime.js';

/** What in a command keeps the probes' variables from the service. */
const OBSTACLES: [RegExp, string][] = [
  [
    /\b(docker|podman|nerdctl|kubectl|ssh|sudo|systemctl)\b/,
    "$1 starts the service without loadlab's variables. `loadlab export probe` gives the probe to load there.",
  ],
  [/\b(dotnet +watch)\b(?!.*--no-hot-reload)/, '`$1` replaces it with its own hook. Add --no-hot-reload.'],
  [/\b(env +-i)\b/, '`$1` clears the variables that load it.'],
  [
    /\b(NODE_OPTIONS|JAVA_TOOL_OPTIONS|PYTHONPATH|DOTNET_STARTUP_HOOKS)=(?!\S*\$\{?\1)/,
    "the command replaces $1, which loads it. Set that in the scenario's `env` instead.",
  ],
  [/\bpython[\d.]*(?: +-\w+)* +(-[a-zA-Z]*[IES][a-zA-Z]*)\b/, "Python's $1 skips the sitecustomize that loads it."],
];

/** Why a service that this command started has no probe, as far as can be told. */
export function whyNoProbe(command: string, attached: Runtime[], refusal?: string): string {
  if (refusal) return `No probe loaded: ${refusal}`;
  for (const [sign, reason] of OBSTACLES) {
    const found = sign.exec(command)?.[1];
    if (found) return `No probe loaded: ${reason.replace('$1', found)}`;
  }
  const all = Object.values(runtimes);
  const titles = all.map(({ title }) => title);
  const hints = all.flatMap((each) => (attached.includes(each) ? [] : (each.startHint?.(false) ?? [])));
  const reason = `the service runs on none of ${list(titles, titles.length)}, or a script drops the variables that load it.`;
  return [`No probe loaded: ${reason}`, ...hints].join(' ');
}
