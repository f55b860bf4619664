// Holds the load that a user's own plan or locustfile made to the one that the report would state.
import { describeSeconds } from '../../text/durations.js';
import { counted } from '../../text/words.js';
import type { Parameter } from '../../scenario/plan/request.js';

interface SentUsers {
  /** How many started. */
  users: number;
  /** The time that they all stayed, within the duration that was asked for. */
  userSeconds: number;
}

/** Engines start their users in steps, and late on a busy machine. */
const SLACK = { share: 0.1, secondsPerUser: 1 };

/** A parameter of the load, or 0 if the scenario does not set it. */
export const asked = (parameters: Parameter[], wanted: string): number =>
  Number(parameters.find(({ name }) => name === wanted)?.value ?? 0);

export const askedUsers = (parameters: Parameter[]): number =>
  asked(parameters, 'users') || asked(parameters, 'burstSize');

/** How the users differed from those that were asked for, to follow "it". */
export function otherUsers(parameters: Parameter[], sent: SentUsers): string | undefined {
  const users = askedUsers(parameters);
  const [seconds, rampUpSeconds] = [asked(parameters, 'durationSeconds'), asked(parameters, 'rampUpSeconds')];
  if (!users) return undefined;
  if (sent.users !== users) return `ran ${counted(sent.users, 'user')}, not ${users}`;
  const expected = users * seconds - (rampUpSeconds * (users - 1)) / 2;
  if (!seconds || Math.abs(sent.userSeconds - expected) <= SLACK.share * expected + SLACK.secondsPerUser * users)
    return undefined;
  const each = (userSeconds: number) => describeSeconds(Math.round(userSeconds / users));
  return `kept each user for ${each(sent.userSeconds)} on average, not ${each(expected)}`;
}

export const notTheLoad = (subject: string, difference: string): string =>
  `${subject} did not make the load that was asked for: it ${difference}. Have it follow the scenario's load, or leave that out.`;
