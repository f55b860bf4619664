// Holds the load that jmeter/attach.groovy counted in a user's own plan to the one that was asked for.
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import type { Parameter } from '../../scenario/plan/request.js';
import { describeSeconds } from '../../text/durations.js';
import { counted } from '../../text/words.js';
import { arrivalsIn } from './jmeter-schedule.js';
import { asked, askedUsers, notTheLoad, otherUsers } from './sent-load.js';

/** A thread that wakes late on a busy machine can still send a request just after the end. */
const latestStartMsOf = (parameters: Parameter[]): number =>
  asked(parameters, 'durationSeconds') && 1100 * asked(parameters, 'durationSeconds') + 2000;

export const countingProperties = (parameters: Parameter[]) => ({
  loadlabUsers: String(askedUsers(parameters)),
  loadlabDurationMs: String(1000 * asked(parameters, 'durationSeconds')),
  loadlabLatestStartMs: String(latestStartMsOf(parameters)),
});

const sentSchema = z.object({
  groups: z.array(z.object({ users: z.number(), userMs: z.number(), loops: z.number() })),
  labelCounts: z.array(z.number()),
  lastStartMs: z.number(),
});

function differenceOf(parameters: Parameter[], sent: z.infer<typeof sentSchema>, threadsStopped: boolean) {
  const total = (groups: typeof sent.groups, key: 'users' | 'userMs' | 'loops') =>
    groups.reduce((sum, group) => sum + group[key], 0);
  const schedule = parameters.find(({ name }) => name === 'schedule');
  if (schedule) {
    // Each arrival is a thread. The report itself tells of too few, which may be the machine's fault.
    const [arrivals, planned] = [total(sent.groups, 'users'), arrivalsIn(schedule.value)];
    const isMore = arrivals > 1.1 * planned + sent.groups.length;
    return isMore ? `started ${counted(arrivals, 'arrival')}, not ${Math.floor(planned)}` : undefined;
  }

  const users = askedUsers(parameters);
  // Beside the users, a group of one thread does a chore, such as renewing a token.
  const [busiest, ...others] = sent.groups.toSorted(
    (one, other) => other.users - one.users || other.userMs - one.userMs,
  );
  const withoutChores = busiest ? [busiest, ...others.filter((group) => group.users > 1)] : [];
  const groups = total(withoutChores, 'users') === users ? withoutChores : sent.groups;
  const other = otherUsers(parameters, { users: total(groups, 'users'), userSeconds: total(groups, 'userMs') / 1000 });
  if (other) return other;

  const seconds = asked(parameters, 'durationSeconds');
  if (seconds && sent.lastStartMs > latestStartMsOf(parameters))
    return `went on for ${describeSeconds(Math.round(sent.lastStartMs / 1000))}, not ${describeSeconds(seconds)}`;
  const loops = asked(parameters, 'loops') || asked(parameters, 'bursts');
  // The loop may be the thread group's or an inner one.
  if (loops && !threadsStopped && ![total(groups, 'loops'), ...sent.labelCounts].includes(users * loops))
    return `ran neither its thread groups nor any sampler ${counted(loops, 'time')} for each user`;
  return undefined;
}

/** Why the load was not the scenario's, if it was not. `parameters` are those of each server, which counts its own. */
export async function otherLoadIn(sentFile: string, parameters: Parameter[], threadsStopped: boolean, servers = 0) {
  const notes = (await readFile(sentFile, 'utf8')).match(/(?<=loadlab-sent:)[A-Za-z\d+/=]+/g) ?? [];
  const difference = notes
    .map((note) => sentSchema.parse(JSON.parse(Buffer.from(note, 'base64').toString())))
    .map((sent) => differenceOf(parameters, sent, threadsStopped))
    .find(Boolean);
  if (difference)
    return notTheLoad(servers > 1 ? `On one of the ${servers} servers, the plan` : 'The plan', difference);
  return notes.length < servers
    ? `${counted(servers - notes.length, 'JMeter server')} did not tell what load the plan made. See the log there.`
    : null;
}
