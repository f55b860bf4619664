import type { BySecond } from '../../model/recording.js';
import { limits } from '../limits.js';

export interface UserCount {
  most: number;
  fewest: number;
  /** The group's thread number 1 finished a sample in this second. */
  hasFirstThread: boolean;
}

/** The user counts that one JMeter thread group, or one k6 process, reported. */
export class UserGroup {
  readonly seconds: BySecond<UserCount> = new Map();
  highestThread = 0;
  private second = NaN;
  private count: UserCount = { most: 0, fewest: 0, hasFirstThread: false };

  constructor(
    readonly host: string,
    readonly name: string,
  ) {}

  note(timeMs: number, users: number, thread: number): void {
    const second = Math.floor(timeMs / 1000);
    if (second !== this.second) {
      this.second = second;
      this.count = this.seconds.get(second) ?? { most: users, fewest: users, hasFirstThread: false };
      this.seconds.set(second, this.count);
    }
    const { count } = this;
    if (users > count.most) count.most = users;
    if (users < count.fewest) count.fewest = users;
    if (thread === 1) count.hasFirstThread = true;
    if (thread > this.highestThread) this.highestThread = thread;
  }
}

export type UserGroups = Map<string, UserGroup>;

export function groupIn(groups: UserGroups, host: string, name: string): UserGroup {
  const key = `${host}\n${name}`;
  let group = groups.get(key);
  if (group) return group;
  if (groups.size >= limits.threadGroups && key !== '\n') return groupIn(groups, '', '');
  groups.set(key, (group = new UserGroup(host, name)));
  return group;
}

export function joinGroups(all: UserGroups[]): UserGroup[] {
  const joined: UserGroups = new Map();
  for (const { host, name, seconds, highestThread } of all.flatMap((groups) => [...groups.values()])) {
    const group = groupIn(joined, host, name);
    for (const [second, { most, fewest, hasFirstThread }] of seconds) {
      group.note(second * 1000, most, highestThread === 1 ? 0 : highestThread);
      group.note(second * 1000, fewest, Number(hasFirstThread));
    }
  }
  return [...joined.values()];
}

/**
 * In a distributed run JMeter puts "server-" before a group's name. Hyphens are common in both, so a prefix counts as a
 * server only when the rest of the name also occurs after another prefix.
 */
function serverOf(group: UserGroup, endings: Map<string, number>): string {
  const ending = endingsOf(group.name).find((candidate) => endings.get(candidate)! > 1);
  return `${group.host}\n${ending ? group.name.slice(0, -ending.length) : ''}`;
}

function endingsOf(name: string): string[] {
  return [...name.matchAll(/-/g)].map(({ index }) => name.slice(index)).filter((ending) => / \d+$/.test(ending));
}

/** Adds up the load generators. Each group reports either its generator's users, or only its own. */
export function usersBySecond(groups: UserGroup[], countsAreOwn: boolean): BySecond<number> {
  const endings = new Map<string, number>();
  for (const ending of [...new Set(groups.map(({ name }) => name))].flatMap(endingsOf)) {
    endings.set(ending, (endings.get(ending) ?? 0) + 1);
  }
  const generators = new Map<unknown, BySecond<number>>();
  for (const group of groups) {
    const key = countsAreOwn ? group : serverOf(group, endings);
    const counts = generators.get(key) ?? new Map<number, number>();
    generators.set(key, counts);
    for (const [second, { most }] of group.seconds) counts.set(second, Math.max(most, counts.get(second) ?? 0));
  }
  return addUpUsers([...generators.values()]);
}

/** A generator that finished no sample in some second still had its users, so its last count stands in. */
export function addUpUsers(generators: BySecond<number>[]): BySecond<number> {
  const seconds = [...new Set(generators.flatMap((counts) => [...counts.keys()]))].sort((a, b) => a - b);
  const totals = new Float64Array(seconds.length);
  for (const counts of generators) {
    let [users, remaining] = [0, counts.size];
    for (let index = 0; remaining > 0; index++) {
      const count = counts.get(seconds[index]!);
      if (count !== undefined) [users, remaining] = [count, remaining - 1];
      totals[index]! += users;
    }
  }
  return new Map(totals.some((users) => users > 0) ? seconds.map((second, index) => [second, totals[index]!]) : []);
}
