// A program of its own. It is told "+pid" and "-pid" as children start and end. Its input closes however loadlab ends,
// even by SIGKILL, and it then ends the children that are left.
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { signalTree } from './kill.js';

const running = new Set<number>();
for await (const line of createInterface({ input: process.stdin })) {
  const pid = Number(line.slice(1));
  if (line.startsWith('+')) running.add(pid);
  else running.delete(pid);
}

if (running.size > 0) {
  for (const pid of running) signalTree(pid, 'SIGTERM');
  await setTimeout(2000);
  for (const pid of running) signalTree(pid, 'SIGKILL');
}
