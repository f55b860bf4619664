import { fill } from '../../scenario/plan/placeholders.js';
import { baseUrlOf, isLoopback } from '../../scenario/plan/target.js';
import { DEFAULT_READY_SECONDS, waitForServer } from './server.js';
import type { TargetStarter } from './target.js';

/** A server that loadlab does not start. */
export const running: TargetStarter = {
  async start({ settings }) {
    const { url: template = '', ready = '', before, readyTimeout, jmeterServers } = settings;
    const url = baseUrlOf(template);
    const sharesMachine = isLoopback(new URL(url).hostname);
    // Only a `before` command can have restarted it; otherwise waiting would just delay the bad news.
    const seconds = readyTimeout ?? (before ? DEFAULT_READY_SECONDS : 2);
    // JMeter servers may reach a target that this machine cannot.
    if (ready || !jmeterServers || sharesMachine)
      await waitForServer(null, url, fill(ready, 'ready'), { ...settings, readyTimeout: seconds });
    return { url, children: [], versions: {}, sharesMachine };
  },
};
