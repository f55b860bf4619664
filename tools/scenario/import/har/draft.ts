import {
  replaceValueMarks,
  variableMark,
  type Draft,
  type DraftStep,
  type ImportOptions,
  type Pair,
} from '../draft.js';
import { limitRequests } from '../limits.js';
import { refuseLogout, splitAt, stepOf, visitValues } from '../request.js';
import { secretsIn } from '../secrets.js';
import { exchangesIn, type Exchange } from './entries.js';
import { Links } from './links.js';
import { cookiesSetBy, listNamedOffers } from './offers.js';
import { select } from './select.js';

/** What a browser or a tracing library adds by itself. */
const INCIDENTAL =
  /^(host|cookie|user-agent|referer|accept-language|cache-control|pragma|dnt|upgrade-insecure-requests|sec-.*|traceparent|tracestate|baggage|sentry-trace)$/i;
const TRACKING_COOKIE = /^_(ga|gid|gat|gcl|fb|hj|cl|pk|uet)/;
const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [500, 5000];

const failed = ({ reply }: Exchange): boolean => (reply.status ?? 0) >= 400;
const pathOf = ({ target }: Exchange): string => splitAt(target, '?')[0];

/** How many requests lead up to the login and include it: the first to send a password, unless it comes amid other work. */
function loginLength(exchanges: Exchange[]): number {
  const writes = exchanges.filter((exchange) => exchange.method !== 'GET' && !failed(exchange));
  const login = writes.find((exchange, index) => {
    let sendsPassword = false;
    visitValues(exchange, ({ name }) => (sendsPassword ||= /passw|pwd|\bpass$|client_?secret/i.test(name)));
    return (
      (sendsPassword && (index === 0 || /auth|token|session/i.test(pathOf(exchange)))) ||
      /(log|sign)[_-]?in\/?$/i.test(pathOf(exchange))
    );
  });
  return login && login !== exchanges.at(-1) ? exchanges.indexOf(login) + 1 : 0;
}

/** The engine keeps the cookies that replies set. Those from before the recording stand in for a login that it lacks. */
function withOwnHeaders(exchanges: Exchange[], hasLogin: boolean): Exchange[] {
  const set = new Set<string>();
  return exchanges.map((exchange) => {
    const cookies = exchange.headers.flatMap(([name, value]) => (/^cookie$/i.test(name) ? value.split(';') : []));
    const older = cookies
      .map((cookie) => splitAt(cookie.trim(), '=')[0])
      .filter((name) => name && !set.has(name) && !TRACKING_COOKIE.test(name));
    for (const [name] of cookiesSetBy(exchange)) set.add(name);
    const headers = exchange.headers.filter(
      ([name, value]) => !INCIDENTAL.test(name) && !(/^accept$/i.test(name) && value === '*/*'),
    );
    const cookie: Pair[] = older.length > 0 && !hasLogin ? [['Cookie', variableMark('COOKIE')]] : [];
    // The long list of types in a browser's navigation means only this.
    const shortened = headers.map(([name, value]): Pair => [
      name,
      /^accept$/i.test(name) ? value.replace(/^text\/html,.*/, 'text/html,*/*') : value,
    ]);
    const leftOut = exchange.headers
      .map(([name]) => name)
      .filter((name) => INCIDENTAL.test(name) && !/^(host|cookie)$/i.test(name));
    const differs = older.length > 0 && hasLogin ? ['Cookies that no reply of the recording set are not sent.'] : [];
    return { ...exchange, headers: [...shortened, ...cookie], leftOut, differs };
  });
}

function whyOff(exchange: Exchange): string | undefined {
  if (failed(exchange)) return `It failed in the recording, with HTTP ${exchange.reply.status}.`;
  return refuseLogout(pathOf(exchange)) ?? exchange.lacks;
}

function stepsOf(exchanges: Exchange[], firstOfFlow: number): DraftStep[] {
  const sentValues = new Set<string>();
  const withoutSecret = secretsIn(exchanges, (value) => sentValues.add(value));
  const links = new Links(sentValues);
  let busyUntilMs = 0;
  return exchanges.map((exchange, index) => {
    const step = stepOf(exchange, (sent) => links.markFor(sent) ?? withoutSecret(sent));
    const { status = 200 } = exchange.reply;
    const operation = /"operationName"\s*:\s*"(\w+)"/.exec(step.body ?? '')?.[1];
    const [path] = splitAt(step.route, '?');
    const withoutCounts = replaceValueMarks(path, (name) => name.replace(/\d+$/, ''));
    if (operation) step.name = operation;
    // One endpoint is one label, whichever reply its id came from.
    else if (withoutCounts !== path) step.name = `${step.method} ${withoutCounts}`;
    if (status >= 300 && status < 400 && status !== 304) step.expect = { status };
    step.off ??= whyOff(exchange);
    if (!step.off) links.add(exchange, step);

    busyUntilMs = Math.max(busyUntilMs, exchange.endMs);
    const pauseMs = Math.min((exchanges[index + 1]?.startMs ?? 0) - busyUntilMs, LONGEST_PAUSE_MS);
    if (index >= firstOfFlow && pauseMs >= SHORTEST_PAUSE_MS) step.think = `${Math.round(pauseMs / 100) / 10}s`;
    return step;
  });
}

function doubtsAbout(kept: Exchange[], steps: DraftStep[], loginSteps: number): string[] {
  const login = kept[loginSteps - 1];
  const givesToken = login && listNamedOffers(login).some(({ name }) => /token|jwt/i.test(name));
  const isStripped = givesToken && !steps[loginSteps - 1]?.capture && cookiesSetBy(login).length === 0;
  const hasReplies = kept.some(({ reply }) => reply.text);
  return [
    isStripped &&
      'No request sends the token that the login gave. Chrome leaves it out unless you export the HAR "with sensitive data".',
    !hasReplies &&
      kept.length > 1 &&
      'The recording holds no replies, so ids and tokens could not be traced. Save it with content.',
  ].filter((note) => typeof note === 'string');
}

export async function fromHar(document: object, { origin }: ImportOptions): Promise<Draft> {
  const { url, kept, notes } = select(await exchangesIn(document), origin);
  const limit = limitRequests();
  for (const { target, body } of kept) limit([target, body]);
  const loginSteps = loginLength(kept);
  const steps = stepsOf(withOwnHeaders(kept, loginSteps > 0), loginSteps);
  return {
    title: new URL(url).host,
    url,
    login: steps.slice(0, loginSteps),
    flows: [{ name: 'Recording', steps: steps.slice(loginSteps) }],
    notes: [...notes, ...doubtsAbout(kept, steps, loginSteps)],
  };
}
