// Which scenario sent a request. Gatling logged that up to 2.3, and the request's user up to 3.3. Since then a request or
// a group has neither, and a user's record has only its scenario and its time.
import { UnusableFile, quoted } from '../errors.js';

/** As much as a record says. */
export interface Sender {
  scenario?: string | undefined;
  user?: string | undefined;
}

interface Scenario {
  name: string;
  startedUsers: number;
  runningUsers: number;
  /** Since when it has had a user without a break. */
  sinceMs: number;
  /** How often a user has passed through an outermost group of its name. */
  passes: number;
  /** A scenario from which only that group told it apart. */
  rival?: Scenario;
}

// To pass over such requests would leave each scenario the figures of the times when it ran alone, which flatter.
const cannotTell = (one: Scenario, other: Scenario) =>
  new UnusableFile(
    `cannot be split by scenario: ${quoted(one.name)} and ${quoted(other.name)} ran at the same time, and since 3.4 ` +
      'Gatling does not log which one sent a request. Use --by group, or put the whole of each scenario in one group of its ' +
      `name, as in scenario(${quoted(one.name)}).group(${quoted(one.name)}), and run it again.`,
  );

/** With more passes than users, other scenarios may use the group too, and so it says nothing. */
function checkGroup(scenario: Scenario): void {
  if (scenario.rival && scenario.passes > scenario.startedUsers) throw cannotTell(scenario, scenario.rival);
}

export class Scenarios {
  private readonly byUser = new Map<string, string>();
  private readonly byName = new Map<string, Scenario>();

  noteUser({ scenario: name = '', user }: Sender, isStart: boolean, timeMs: number): void {
    const scenario = this.named(name);
    if (isStart && scenario.runningUsers === 0) scenario.sinceMs = timeMs;
    scenario.startedUsers += Number(isStart);
    scenario.runningUsers = Math.max(0, scenario.runningUsers + (isStart ? 1 : -1));
    if (user === undefined) return;
    if (isStart) this.byUser.set(user, name);
    else this.byUser.delete(user);
  }

  noteGroup([name = '', ...inner]: string[]): void {
    const scenario = this.byName.get(name);
    if (!scenario || inner.length > 0) return;
    scenario.passes++;
    checkGroup(scenario);
  }

  /** The only one that had a user for all of the request's time; of several, the one that its outermost group names. */
  find({ scenario, user = '' }: Sender, [group]: string[], startMs: number): string | undefined {
    const logged = scenario ?? this.byUser.get(user);
    if (logged !== undefined) return logged;
    const all = [...this.byName.values()];
    const running = all.filter(({ runningUsers, sinceMs }) => runningUsers > 0 && sinceMs <= startMs);
    // A socket's message can be logged after its user has left.
    const able = running.length > 0 ? running : all;
    if (able.length <= 1) return able[0]?.name;
    const named = able.find(({ name }) => name === group);
    if (!named) throw cannotTell(able[0]!, able[1]!);
    named.rival ??= able.find((other) => other !== named)!;
    checkGroup(named);
    return named.name;
  }

  private named(name: string): Scenario {
    if (!this.byName.has(name))
      this.byName.set(name, { name, startedUsers: 0, runningUsers: 0, sinceMs: 0, passes: 0 });
    return this.byName.get(name)!;
  }
}
