// A hook may leave a server running. If a later variant's own cannot take the port, the old one would be measured in its place.
import { setTimeout } from 'node:timers/promises';
import { unlessInterrupted } from '../caller.js';
import { RunError } from '../errors.js';
import { listenersOn, variableOf } from '../process/listeners.js';
import { oncePerCall } from '../process/once.js';
import { baseUrlOf, isLoopback } from '../scenario/plan/target.js';
import type { VariantPlan } from '../scenario/plan/variant-plan.js';

/** A hook that restarts a server may end before the old one has let go. */
const RESTART_MS = 10_000;

export interface Leftovers {
  /** Throws if the target's port is held by a server that another variant's hook has started. */
  refuse(): Promise<void>;
  /** Notes what this variant's hooks have left there. */
  note(): Promise<void>;
}

/** Call it before a variant's `before`. */
export async function watchLeftovers({ name, target, settings }: VariantPlan): Promise<Leftovers> {
  const url = target === 'running' ? new URL(baseUrlOf(settings.url ?? '')) : undefined;
  const port = url && isLoopback(url.hostname) ? Number(url.port) || (url.protocol === 'https:' ? 443 : 80) : undefined;
  const listeners = async (): Promise<string[]> => (port ? listenersOn(port) : []);
  const starters = await oncePerCall(watchLeftovers, async () => new Map<string, string>());

  const earlier = await listeners();
  const left = new Map<string, string>();
  for (const id of earlier) {
    const starter = starters.get(id);
    if (starter !== undefined && starter !== name) left.set(id, `a hook of "${starter}"`);
    if (starter === undefined && settings.before && (await variableOf(id, 'LOADLAB_RUN_FOLDER')))
      left.set(id, 'a hook of an earlier batch');
  }

  return {
    async refuse() {
      for (const deadline = Date.now() + RESTART_MS; left.size > 0; await unlessInterrupted(setTimeout(100))) {
        const starter = (await listeners()).map((id) => left.get(id)).find(Boolean);
        if (!starter) return;
        if (settings.before && Date.now() < deadline) continue;
        throw new RunError(
          `The server at ${url!.host} is still the one that ${starter} started, so it was not measured as "${name}". ` +
            'Stop it in `after`, restart it in `before`, or start it with `command`. If all variants share it, start it before loadlab.',
        );
      }
    },
    async note() {
      for (const id of (settings.before ?? settings.after) ? await listeners() : [])
        if (!earlier.includes(id)) starters.set(id, name);
    },
  };
}
