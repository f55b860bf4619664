// Records the calls of the extra run. No other run loads this folder.
const { prepareTracing } = require('./allocations.cjs');
const { watchProtocols } = require('./bundled.cjs');
const { followContexts } = require('./context.cjs');
const { guarded, openEvents } = require('./events.cjs');
const { findFramesIn, shortenChain } = require('./frames.cjs');
const { watchHeap } = require('./heap.cjs');
const { watchHttpClients } = require('./http-clients.cjs');
const { catchUp, watchCommonJs } = require('./modules.cjs');
const { watchRequests } = require('./server.cjs');

/**
 * @param {string} file
 * @param {import('../start.cjs').Settings} settings
 */
function recordCalls(file, settings) {
  openEvents(file);
  findFramesIn(settings);
  let hasServed = false;
  guarded(() => {
    followContexts((trace) => guarded(() => shortenChain(trace)));
    watchCommonJs();
    watchProtocols();
    watchHttpClients();
    prepareTracing();
    watchRequests(() => {
      catchUp();
      if (hasServed) return;
      hasServed = true;
      watchHeap(`${file}.trace`);
    });
  });
}

module.exports = { recordCalls };
