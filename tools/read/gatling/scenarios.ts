// Which scenario sent a request. Gatling logged that up to 2.3, and the request's user up to 3.3. Since then, only the
// users that were running can tell.
import { UnusableFile, quoted } from '../errors.js';

/** As much as a record says. */
export interface Sender {
  scenario?: string | undefined;
  user?: string | undefined;
}

export class Scenarios {
  private readonly byUser = new Map<string, string>();
  private readonly runningUsers = new Map<string, number>();
  private latest: string | undefined;

  noteUser({ scenario = '', user }: Sender, isStart: boolean): void {
    this.latest = scenario;
    const count = (this.runningUsers.get(scenario) ?? 0) + (isStart ? 1 : -1);
    if (count > 0) this.runningUsers.set(scenario, count);
    else this.runningUsers.delete(scenario);
    if (user === undefined) return;
    if (isStart) this.byUser.set(user, scenario);
    else this.byUser.delete(user);
  }

  find({ scenario, user = '' }: Sender): string | undefined {
    const logged = scenario ?? this.byUser.get(user);
    if (logged !== undefined) return logged;
    const [one = this.latest, other] = this.runningUsers.keys();
    if (other === undefined) return one;
    throw new UnusableFile(
      `cannot be split by scenario: ${quoted(one!)} and ${quoted(other)} ran at the same time, and since 3.4 Gatling does ` +
        "not log which one sent a request. Put each scenario's requests in a group, and use --by group.",
    );
  }
}
