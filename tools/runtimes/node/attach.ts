import { bundledPath } from '../../paths.js';
import type { Runtime } from '../runtime.js';

export const node: Runtime = {
  title: 'Node',
  mayRun: () => true,
  probe: async () => bundledPath('tools', 'runtimes', 'node', 'probe', 'hook.cjs'),
  probeFolder: 'node-probe',
  attach: (path, { env }) => ({
    // An empty value differs from none: it switches off that of an --env-file.
    NODE_OPTIONS: [`--require "${path.replace(/["\\]/g, '\\$&')}"`, env.NODE_OPTIONS ?? []].flat().join(' '),
  }),
  conflicts: [{ sign: /^\s*resource: '.*hook\.cjs'/, reason: "Node's permission model allows no probe." }],
  tracedShare: 1,
};
