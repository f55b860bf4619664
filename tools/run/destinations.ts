// Checks that the requests of a user's own script go to the target, by the addresses that the engine records.
import type { SourceWarning } from '../model/warnings.js';
import { isLoopback } from '../scenario/plan/target.js';
import { counted } from '../text/words.js';
import { TARGET, type Traffic } from './engines/records.js';

const MOST_NAMED = 5;
const MOST_COUNTED = 1000;
/** A user may log in twice. A request that is sent more often than that is part of the load. */
const LOGINS_A_USER = 2;
/** So many more may come before the first to the target, by chance or with each page that it gives. */
const [SPARE_REQUESTS, SPARE_FOR_A_PAGE] = [6, 30];
/** In a run too short for any request to recur, the target has to get one in so many. */
const LEAST_SHARE = 6;

function serverOf({ hostname, port, protocol }: URL): string {
  const usual = /^(http|ws)s:$/.test(protocol) ? '443' : '80';
  return `${isLoopback(hostname) && !/^127\.(?!0\.0\.1$)/.test(hostname) ? 'localhost' : hostname}:${port || usual}`;
}

function count(counts: Map<string, number>, key: string): number {
  const times = (counts.get(key) ?? 0) + 1;
  if (times > 1 || counts.size < MOST_COUNTED) counts.set(key, times);
  return times;
}

/** The requests of the load that went one way. */
class Requests {
  total = 0;
  /** How often the commonest was sent. */
  repeats = 0;
  private readonly byLabel = new Map<string, number>();

  add(label: string): void {
    this.total++;
    // Without its ids, so that /items/1 and /items/2 are one request.
    this.repeats = Math.max(this.repeats, count(this.byLabel, label.replace(/\?.*|(?<=\/)[^/]*\d[^/]*/g, '')));
  }
}

export class Destinations implements Traffic {
  private readonly target: URL;
  private readonly byServer = new Map<string, number>();
  private readonly toTarget = new Requests();
  private readonly elsewhere = new Requests();
  private hasUnknown = false;
  private logins = LOGINS_A_USER;
  private hasStrayed = false;

  constructor(targetUrl: string) {
    this.target = new URL(targetUrl);
  }

  request(address: string | undefined, label: string, isLoad: boolean): void {
    if (address === undefined) return void (this.hasUnknown ||= isLoad);
    const url =
      address === TARGET || address.startsWith(this.target.href.replace(/\/?$/, '/')) ? null : URL.parse(address);
    const place = url?.host ? this.otherPlaceOf(url, address) : null;
    if (place) count(this.byServer, place);
    if (isLoad) (place ? this.elsewhere : this.toTarget).add(label);
  }

  users(users: number): void {
    const { toTarget, elsewhere } = this;
    this.logins = Math.max(this.logins, LOGINS_A_USER * users || 0);
    const explained = this.logins + SPARE_REQUESTS + SPARE_FOR_A_PAGE * toTarget.repeats;
    this.hasStrayed ||= toTarget.repeats <= this.logins && elsewhere.repeats > explained;
  }

  /** Why the load is not on the target, if that is clear by now. */
  problem(isOver = false): string | null {
    const { toTarget, elsewhere, logins } = this;
    const isMostlyElsewhere =
      toTarget.repeats <= logins && toTarget.total * LEAST_SHARE < toTarget.total + elsewhere.total;
    // The load may be that of a client which records no address.
    const isLoginAlone = this.hasUnknown && elsewhere.repeats <= logins;
    if (!this.hasStrayed && !(isOver && isMostlyElsewhere && !isLoginAlone)) return null;
    return (
      `The load went to ${this.others()}, and the target got ${counted(toTarget.total, 'request')}. ` +
      'Have the script send its requests to BASE_URL (in JMeter, baseUrl; in Locust, the host), or name its server as `url`.'
    );
  }

  warnings(): SourceWarning[] {
    if (this.byServer.size === 0 || this.problem(true)) return [];
    const message = `Besides the target, the script called ${this.others()}. Those of the load count in the figures; \`exclude\` leaves a label out.`;
    return [{ code: 'other-servers', message }];
  }

  private otherPlaceOf(url: URL, address: string): string | null {
    if (serverOf(url) !== serverOf(this.target)) return `${url.protocol}//${url.host}`;
    // Locust records no path.
    const hasPath = /^[^/]*\/\/[^/]*\//.test(address);
    const isUnderTarget = !hasPath || `${url.pathname}/`.startsWith(this.target.pathname.replace(/\/?$/, '/'));
    return isUnderTarget ? null : `${url.origin}/${url.pathname.split('/')[1]}`;
  }

  private others(): string {
    const all = [...this.byServer].sort(([, a], [, b]) => b - a);
    const named = all.slice(0, MOST_NAMED).map(([server, times]) => `${server} (${counted(times, 'request')})`);
    return named.join(', ') + (all.length > MOST_NAMED ? ` and ${all.length - MOST_NAMED} more` : '');
  }
}
