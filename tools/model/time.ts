// Apart from the schemas, whose library is slow to load.

/** What the time of a request goes to. */
export const timeParts = [
  'computing',
  'collector',
  'lock',
  'sleep',
  'queued',
  'pool',
  'query',
  'http',
  'unseen',
] as const;

export type TimePart = (typeof timeParts)[number];

/** Milliseconds of a mean request. */
export type Time = Record<TimePart, number>;

export const timePartTitles: Record<TimePart, string> = {
  computing: 'Computing',
  collector: 'Garbage collection',
  lock: 'Waiting for a lock',
  sleep: 'Asleep or blocked',
  queued: 'Waiting for a thread, the loop or a core',
  pool: 'Waiting for a pool',
  query: 'Queries',
  http: 'Outgoing calls',
  unseen: 'Unseen',
};
