import { test } from 'node:test';
import { checkFaults } from '../faults.js';
import { prepareService } from './service.js';

test('each fault of a JVM service gets its cause and its line', async (t) => {
  await checkFaults(t, await prepareService(), {
    file: 'com/example/shop/Orders.java',
    users: 24,
    env: { POOL: 8, JAVA_TOOL_OPTIONS: '-Xmx96m' },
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
