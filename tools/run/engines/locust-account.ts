import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import type { SourceWarning } from '../../model/warnings.js';
import { maskOutput } from '../../process/log.js';
import type { Parameter } from '../../scenario/plan/request.js';
import { describeSeconds } from '../../text/durations.js';
import { counted } from '../../text/words.js';
import type { Account } from './engine.js';
import { asked, notTheLoad, otherUsers } from './sent-load.js';

/** As locust/loadlab_record.py writes it when Locust quits, with the counts of loadlab_account.py. */
const accountSchema = z.object({
  processes: z.array(
    z.object({
      requests: z.number(),
      exceptions: z.number(),
      lost_users: z.number(),
      first_exception: z.string(),
      abandoned_users: z.number(),
      seconds: z.number(),
      full_seconds: z.number(),
    }),
  ),
  lost_workers: z.number(),
  own_exit_code: z.number().nullable(),
});

const TOLERATED_SHARE = 0.05;
/** A core that is full for less of the run than this has only had a busy moment. */
const LASTING_SHARE = 0.2;

export async function accountIn(file: string, exitCode: number | undefined): Promise<Account> {
  const text = await readFile(file, 'utf8');
  if (text === '') return { finished: false, interrupted: null, problem: null, warnings: [] };
  const { processes, lost_workers, own_exit_code } = accountSchema.parse(JSON.parse(text));
  const total = (key: 'requests' | 'exceptions' | 'lost_users' | 'abandoned_users') =>
    processes.reduce((sum, each) => sum + each[key], 0);
  // Masked before it is cut, since half a secret would not be found.
  const first = maskOutput(processes.find((each) => each.first_exception)?.first_exception ?? '').slice(0, 200);
  const threw = `The locustfile threw in ${counted(total('exceptions'), 'task')}, so the requests after that point were not sent. The first error: ${first}`;

  const problems = [
    lost_workers > 0 &&
      `Locust lost ${counted(lost_workers, 'worker')} during the run, so part of the load and of its results is missing. See locust.log.`,
    total('lost_users') > 0 &&
      `${counted(total('lost_users'), 'user')} threw in on_start, and so sent nothing more. The first error: ${first}`,
    total('exceptions') > total('requests') * TOLERATED_SHARE && threw,
  ];
  const problem = problems.find((each) => each !== false) ?? null;

  const warnings: SourceWarning[] = [];
  if (total('exceptions') > 0 && !problem) warnings.push({ code: 'script-errors', message: threw });
  if (own_exit_code) {
    const message = `The locustfile set the exit code to ${own_exit_code}; locust.log may say why.`;
    warnings.push({ code: 'script-verdict', message });
  }
  const full = processes.find((each) => each.full_seconds > 1 && each.full_seconds >= LASTING_SHARE * each.seconds);
  if (full) {
    const message =
      `A Locust process can use one core, and one had no time to spare for ${describeSeconds(full.full_seconds)}. ` +
      'Latency may be its own. Lower the load, raise `locustProcesses`, or use k6.';
    warnings.push({ code: 'generator-core-full', message });
  }
  return { finished: exitCode === (own_exit_code ?? 0), interrupted: total('abandoned_users'), problem, warnings };
}

/** As locust/loadlab_hold.py writes it when Locust quits. */
const sentSchema = z.object({
  users: z.number(),
  user_seconds: z.number(),
  seconds: z.number(),
  shape: z.string().nullable(),
  refused_users: z.number(),
  is_endless: z.boolean(),
});

/** Why the load of a user's own file was not the scenario's, if it was not. */
export async function otherLoadIn(file: string, parameters: Parameter[]): Promise<string | null> {
  const text = await readFile(file, 'utf8');
  if (text === '') return null;
  const { users, user_seconds, seconds, shape, refused_users, is_endless } = sentSchema.parse(JSON.parse(text));
  if (is_endless)
    return 'Nothing would end the locustfile, so no load was sent. Give `users` and `duration`, or put a LoadTestShape in the file.';
  const subject = shape ? `The locustfile's LoadTestShape, ${shape},` : 'The locustfile';
  if (refused_users)
    return notTheLoad(subject, `was stopped as it went to ${refused_users} users, not ${asked(parameters, 'users')}`);
  const planned = asked(parameters, 'durationSeconds');
  if (seconds < planned - 1)
    return `${subject} stopped Locust after ${describeSeconds(Math.round(seconds))} of ${describeSeconds(planned)}. See locust.log.`;
  const difference = otherUsers(parameters, { users, userSeconds: user_seconds });
  return difference ? notTheLoad(subject, difference) : null;
}
