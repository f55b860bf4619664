import { spawnSync } from 'node:child_process';
import { createSocket } from 'node:dgram';

/** What a program takes on a UDP port of loopback as the order to stop. */
export interface StopMessage {
  port: number;
  text: string;
}

export function sendStop({ port, text }: StopMessage): Promise<void> {
  const socket = createSocket('udp4');
  return new Promise((resolve) => socket.send(text, port, '127.0.0.1', () => socket.close(resolve)));
}

/** Signals a child and all that it started. Each child leads a process group; Windows has none, and no gentle signal. */
export function signalTree(pid: number, signal: NodeJS.Signals): void {
  if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(pid), '/T', '/F'], { windowsHide: true });
  else signalProcess(-pid, signal);
}

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended already.
  }
}
