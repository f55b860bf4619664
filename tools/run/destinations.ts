// Checks that the requests of a user's own script go to the target, by the addresses that the engine records.
import type { SourceWarning } from '../model/warnings.js';
import { isLoopback } from '../scenario/plan/target.js';
import { counted } from '../text/words.js';
import type { Traffic } from './engines/records.js';

const MOST_NAMED = 5;
const MOST_COUNTED = 1000;
/** A login is sent once or twice a user, and a few more requests may come before the first to the target. */
const [LOGINS_A_USER, SPARE_REQUESTS, FOR_EACH_TO_TARGET] = [2, 6, 10];

function serverOf({ hostname, port, protocol }: URL): string {
  const usual = /^(http|ws)s:$/.test(protocol) ? '443' : '80';
  return `${isLoopback(hostname) && !/^127\.(?!0\.0\.1$)/.test(hostname) ? 'localhost' : hostname}:${port || usual}`;
}

function count(counts: Map<string, number>, key: string): number {
  const times = (counts.get(key) ?? 0) + 1;
  if (times > 1 || counts.size < MOST_COUNTED) counts.set(key, times);
  return times;
}

export class Destinations implements Traffic {
  private readonly target: URL;
  private readonly byServer = new Map<string, number>();
  private readonly byRequest = new Map<string, number>();
  private toTarget = 0;
  private mostRepeated = 0;
  private mostUsers = 0;
  private hasStrayed = false;

  constructor(targetUrl: string) {
    this.target = new URL(targetUrl);
  }

  request(address: string | undefined, isLoad: boolean): void {
    const url = address === undefined || address.startsWith(this.target.href) ? null : URL.parse(address);
    const place = url?.host ? this.otherPlaceOf(url, address!) : null;
    if (place) count(this.byServer, place);
    if (!isLoad) return;
    if (!place) return void this.toTarget++;
    // Without its ids, so that /items/1 and /items/2 are one request.
    const times = count(this.byRequest, place + url!.pathname.replace(/[^/]*\d[^/]*/g, ''));
    this.mostRepeated = Math.max(this.mostRepeated, times);
  }

  users(users: number): void {
    this.mostUsers = Math.max(this.mostUsers, users || 1);
    const explained = LOGINS_A_USER * this.mostUsers + SPARE_REQUESTS + FOR_EACH_TO_TARGET * this.toTarget;
    this.hasStrayed ||= this.mostRepeated > explained;
  }

  /** Why the load is not on the target, if that is clear by now. */
  problem(isOver = false): string | null {
    if (!this.hasStrayed && !(isOver && this.toTarget === 0 && this.mostRepeated > 0)) return null;
    return (
      `The load went to ${this.others()}, and the target got ${counted(this.toTarget, 'request')}. ` +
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
