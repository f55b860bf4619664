import { test } from 'node:test';
import { checkFaults } from '../faults.js';
import { prepareService } from './service.js';

test('each fault of a Python service gets its cause and its line', async (t) => {
  await checkFaults(t, await prepareService(), {
    file: 'server.py',
    users: 12,
    env: { THREADS: 6 },
    causes: {
      sleep: 'thread-pool-starvation',
      wait: 'thread-pool-starvation',
      lock: 'lock-contention',
      loop: 'cpu-saturation',
      memory: 'memory-pressure',
      limit: 'concurrency-limit',
      awaited: 'none',
      none: 'none',
    },
    unseen: ['awaited'],
  });
});
