// What the records of Gatling's log mean, in either of its forms.
import type { Collector } from '../collect/collector.js';
import { addRequest } from '../collect/request.js';
import { groupIn, type UserGroup } from '../collect/users.js';
import { LATEST_MS } from '../time/timestamps.js';
import { Scenarios, type Sender } from './scenarios.js';

const FAILED_STATUS = /^status\.find\..*\bfound ([45]\d\d)$/;

/** A method returns why its record is bad, if it is. */
export class Events {
  private activeUsers = 0;
  private readonly users: UserGroup;
  private scenarios = new Scenarios();

  constructor(private readonly collector: Collector) {
    this.users = groupIn(collector.userGroups, '', '');
  }

  run(): undefined {
    this.activeUsers = 0;
    this.scenarios = new Scenarios();
    this.collector.observe('process-start');
  }

  user(isStart: boolean, timeMs: number, sender: Sender): string | undefined {
    if (!(timeMs >= 0 && timeMs < LATEST_MS)) return 'its time is not a timestamp';
    this.scenarios.noteUser(sender, isStart, timeMs);
    if (isStart) this.activeUsers++;
    this.collector.observe(isStart ? 'started-users' : 'ended-users');
    this.users.note(timeMs, this.activeUsers, 0);
    if (!isStart && this.activeUsers > 0) this.activeUsers--;
    return undefined;
  }

  /** `path` is its groups and then its name, by which Gatling tells requests apart. */
  request(
    path: string[],
    startMs: number,
    endMs: number,
    isOk: boolean,
    message: string,
    sender: Sender = {},
  ): string | undefined {
    const failure = isOk ? null : message.trim().replace(FAILED_STATUS, 'HTTP $1');
    const tagOf = (tag: string) => {
      if (tag === 'scenario') return this.scenarios.find(sender, path.slice(0, -1), startMs);
      return tag === 'group' ? path.slice(0, -1).join(' / ') : undefined;
    };
    const problem = addRequest(this.collector, {
      startMs,
      latencyMs: endMs - startMs,
      label: path.join(' / '),
      failure,
      tagOf,
    });
    if (!problem && this.activeUsers > 0) this.users.note(endMs, this.activeUsers, 0);
    return problem;
  }

  /** `latencyMs` is that of its requests together, without the pauses between them. */
  group(path: string[], startMs: number, latencyMs: number, isOk: boolean): string | undefined {
    this.scenarios.noteGroup(path);
    const failure = isOk ? null : 'a request in the group failed';
    return addRequest(this.collector, { startMs, latencyMs, label: path.join(' / '), kind: 'transaction', failure });
  }

  /** A request could not be built, or the simulation's own code threw. */
  error(): undefined {
    this.collector.observe('simulation-errors');
  }
}
