// A program of its own. It is told with "+" and "-" as children and temporary folders come and go. Its input closes however
// loadlab ends, even by SIGKILL, and it then clears away what is left.
import { rm } from 'node:fs/promises';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import type { Guarded } from './guard.js';
import { sendStop, signalProcess, signalTree } from './kill.js';

const lines = new Set<string>();
for await (const line of createInterface({ input: process.stdin })) {
  if (line.startsWith('+')) lines.add(line.slice(1));
  else lines.delete(line.slice(1));
}

const left = [...lines].map((line) => JSON.parse(line) as Guarded);
const children = left.filter((each) => 'pid' in each);
const stopMessages = children.flatMap(({ stopMessage }) => stopMessage ?? []);
await Promise.all(stopMessages.map(sendStop));
// For them to be passed on to the other machines.
if (stopMessages.length > 0) await setTimeout(5000);
if (process.platform === 'win32') {
  // There the children themselves end with loadlab, so what they started has to be found without them.
  const { treeOf } = await import('./tree.js');
  for (const child of children) for (const pid of await treeOf(child)) signalProcess(pid, 'SIGKILL');
} else if (children.length > 0) {
  for (const { pid } of children) signalTree(pid, 'SIGTERM');
  await setTimeout(2000);
  for (const { pid } of children) signalTree(pid, 'SIGKILL');
}
const folders = left.filter((each) => 'folder' in each);
await Promise.allSettled(folders.map(({ folder }) => rm(folder, { recursive: true, force: true, maxRetries: 10 })));
