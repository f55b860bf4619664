import type { Episode } from '../../../model/episodes.js';
import type { Finding } from '../../../model/findings.js';
import type { Variant } from '../../../model/report.js';
import type { Run } from '../../../model/run.js';
import { formatElapsed } from '../../../text/durations.js';
import { counted, duration, named, percent } from '../../../text/words.js';
import { mostStretches } from '../../measure/episodes/shares.js';
import { groupBy } from '../../numbers.js';

const when = ({ fromSeconds, toSeconds }: Omit<Episode, 'course'>) =>
  `from ${formatElapsed(fromSeconds)} to ${formatElapsed(toSeconds)}`;

const nameSubject = ({ of }: Episode['course']) => (of === undefined ? '' : ` of ${named(of)}`);

/** Each gives a sentence without its end. `of` is empty, or such as " of Checkout". */
const wordings: Record<Episode['kind'], (episode: Episode, of: string) => string> = {
  drift: ({ course, fromSeconds, toSeconds }, of) =>
    `Latency${of} drifted up from ${formatElapsed(fromSeconds)} into the run, under a steady load: the median` +
    `${nameSubject(course)} went from ${duration(course.from)} to ${duration(course.to)} by ${formatElapsed(toSeconds)}`,
  'tail-rise': ({ course, ...episode }, of) =>
    `${course.slow!.share > 0.5 ? 'Requests' : 'Some requests'}${of} were slow ${when(episode)}: ` +
    `${percent(course.slow!.share)}${nameSubject(course)} took about ${duration(course.slow!.medianMs)}, ` +
    `where p95 had been ${duration(course.from)}`,
  'failure-stretch': (episode, of) =>
    `Requests${of} failed ${when(episode)}: ${percent(episode.course.to)} of those sent then, against ` +
    `${episode.course.from === 0 ? 'none' : percent(episode.course.from)} otherwise`,
};

/** How much it matters, among those of its kind. */
function weigh({ course: { metric, from, to, slow }, fromSeconds, toSeconds }: Episode): number {
  return (
    (slow ? slow.share * slow.medianMs : metric === 'error-rate' ? to : to / (from + 1)) * (toSeconds - fromSeconds)
  );
}

function findingsIn({ name, runs, overview }: Variant) {
  const typical = runs[overview?.typicalRun ?? 0];
  const seen = runs.flatMap((run) => (run.episodes ?? []).map((episode) => ({ run, episode })));
  return groupBy(seen, ({ episode }) => JSON.stringify([episode.kind, episode.label])).flatMap((alike) => {
    const showing = new Set<Run | undefined>(alike.map(({ run }) => run));
    // A leak comes back in each run. A level that wanders up in one of several is the machine's.
    if (alike[0]!.episode.kind === 'drift' && showing.size <= runs.length / 2) return [];
    const run = showing.has(typical) ? typical : alike[0]!.run;
    const episodes = alike.filter((each) => each.run === run).map(({ episode }) => episode);
    const gravest = episodes.reduce((a, b) => (weigh(b) > weigh(a) ? b : a));
    const { kind, label, course } = gravest;
    const notes = [
      episodes.length > 1 &&
        `the worst of ${episodes.length}${episodes.length >= mostStretches ? ' or more' : ''} such stretches`,
      runs.length > 1 && `in ${showing.size} of ${counted(runs.length, 'run')}`,
    ].filter(Boolean);
    const words = wordings[kind](gravest, label === null ? '' : ` of ${named(label)}`);
    const finding: Finding = {
      kind,
      variant: name,
      label,
      headline: `${words}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}.`,
      course,
      ...(run === typical && { spans: episodes.map(({ fromSeconds, toSeconds }) => ({ fromSeconds, toSeconds })) }),
    };
    return { finding, weight: weigh(gravest) };
  });
}

/** What the runs' episodes come to: one finding for each variant, kind and label. */
export function findingsAlongTime({ variants }: { variants: readonly Variant[] }): Finding[] {
  return variants
    .flatMap(findingsIn)
    .sort((a, b) => b.weight - a.weight)
    .map(({ finding }) => finding);
}
