/** The constants that judge a run or a variant. docs/figures.md and docs/findings.md quote the main ones. */
export const limits = {
  /** Losing this share of the load moves a high percentile. */
  notableLoss: 0.01,
  /** Beyond this share, the figures of the rest prove nothing. */
  heavyLoss: 0.05,
  /** What fails this often is broken. */
  brokenShare: 0.5,
  fewestTellingFailures: 5,
  fewestBrokenRequests: 3,
  /** Schedules round their arrivals, so a count this close to the plan is the plan. */
  planTolerance: 0.02,
  lighterLoad: 0.9,
  shorterTest: 0.75,
  /** Two counts differ by more than chance when they are this many standard errors apart. */
  chanceErrors: 2.2,
  /** Intervals err this often, and so do all labels of a comparison together. */
  significance: 0.05,
  /** How often one figure of equal variants may be found to differ. */
  falseAlarm: 0.01,
  /** Two runs of one service are expected to differ by this share and this time, besides the chance within them. */
  runNoise: 0.07,
  runNoiseMs: 0.1,
  /** The share for a run whose machine was filled by other work. */
  crowdedRunNoise: 0.3,
  /** With that expectation, an interval has at least these degrees of freedom: when the repeats belie it, and when not. */
  priorDegrees: [4, 10],
  /** So many pairs give the fewer of those degrees by themselves. */
  fewestTellingPairs: 5,
  /** Runs at one rate, seconds apart, are expected to differ by this share in CPU a request. */
  cpuRoundNoise: 0.02,
  outlierDeviations: 5,
  /** A smaller difference is none, even on a fine clock. */
  resolutionMs: 0.3,
  /** A pass has to rule out these ratios: in the typical request, and in the slow ones. */
  slowdown: { typical: 1.5, tail: 2 },
  /** A figure of fewer requests is too rough to rule anything out. */
  fewestToRuleOut: 100,
  /** Less is no matter between two latencies or times. */
  clearFactor: 1.25,
  /** One stall in a short step sends a search down, so two searches of one server can end this far apart. */
  clearCapacityFactor: 1.5,
  /** A scheduler serves programs that ask this little at once, even on a full machine. */
  modestCores: 0.4,
  heavyStolenShare: 0.25,
  /** With fewer, p95 is little more than the slowest request. */
  fewestRequests: 20,
  largeFileRequests: 1000,
  negligibleBadRecords: 0.0001,
  hungSeconds: 10,
  notableIdleShare: 0.2,
  burstSpreadSeconds: 2,
  volleySeconds: 5,
  volleyPeriodSeconds: 600,
  /** A server that got under this share of another's cores was given less. */
  fewerCores: 0.9,
  /** What a crowded machine can do to the latency of a server that is not short of CPU. */
  crowdingFactor: 2,
  /** A load that varies by less is steady, and it has to stay so this long for its latency to be followed. */
  steadyLoadShare: 0.1,
  steadySeconds: 20,
  warmUpSeconds: 30,
  driftFactor: 1.2,
  /** A rise along time has to be this many of its standard errors. */
  riseErrors: 4.5,
  /** Of the median, from one second to the next. */
  assumedWander: 0.2,
  /** A slow request takes twice the calm p95, and this much more. */
  slowMs: 100,
  tailSeconds: 5,
  /** In a stretch, the odds of a slow or failed request are this many times those outside it. */
  concentration: 4,
  stretchShare: 0.02,
  /** Fewer are a blip. */
  fewestInStretch: 10,
  /** Fewer requests can make the same queries by luck. */
  fewestCounted: 5,
  /** So many more queries a request, or bytes a reply, are a finding. */
  moreQueries: 0.5,
  largerReplyBytes: 500,
  /** Ids and dates make the mean size of a reply differ by this share between runs. */
  replyNoise: 0.01,
  /** Compiled code and small caches add less to a healthy live heap in a few seconds. */
  leakBytes: 2 * 2 ** 20,
  leakShare: 0.02,
  /** What a request that is still being served may keep alive. */
  waitingRequestBytes: 2 ** 18,
  /** A line of code that takes less of the request time is no culprit. */
  culpritShare: 0.1,
  /** A line, a lock or a pause of the event loop that costs a request less goes unnoticed. */
  slowLineMs: 30,
  /** With this much blocked thread time, some stack has to have a frame of the user's. */
  tellingBlockedMs: 2000,
  pausedShare: 0.15,
  fewestTrendBatches: 4,
  /** A few batches can agree by luck, so their scatter is taken to be at least this. */
  leastTrendScatter: 0.03,
  /** A step has to bring the batches this many scatters closer to their level, in all. */
  stepScatters: 8,
} as const;
