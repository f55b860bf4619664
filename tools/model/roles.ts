export interface RoleTraits {
  title: string;
  unit: string;
  /** It helps to find a cause, but is no course through time, and so no series of a report. */
  isSetting?: boolean;
}

/** What a series says of a server, whatever its runtime. Charts and causes go by the role, never by the name. */
export const roles = {
  workers: { title: 'Pool threads', unit: '' },
  'minimum-workers': { title: 'Minimum threads', unit: '' },
  'maximum-workers': { title: 'Maximum threads', unit: '', isSetting: true },
  'busy-workers': { title: 'Busy threads', unit: '' },
  queue: { title: 'Pool queue', unit: '' },
  work: { title: 'Work items', unit: '/s' },
  cpu: { title: 'Server CPU', unit: '%' },
  /** Only where one thread of a process runs the user's code at a time. */
  core: { title: 'Busiest process', unit: '% of a core' },
  memory: { title: 'Server memory', unit: 'MB' },
  pause: { title: 'Collector pauses', unit: '%' },
  heap: { title: 'Heap', unit: 'MB' },
  'maximum-heap': { title: 'Heap limit', unit: 'MB', isSetting: true },
  'loop-delay': { title: 'Event-loop delay', unit: 'ms' },
  'loop-busy': { title: 'Event loop busy', unit: '%' },
  'lock-wait': { title: 'Threads waiting for a lock', unit: '' },
  contentions: { title: 'Lock contentions', unit: '/s' },
} satisfies Record<string, RoleTraits>;

export type Role = keyof typeof roles;
export const seriesRoles = Object.keys(roles) as [Role, ...Role[]];
