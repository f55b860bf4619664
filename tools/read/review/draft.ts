import type { FailureKind, Recording } from '../../model/recording.js';
import { BadRecords } from '../collect/bad-records.js';
import type { Observation, Part } from '../collect/collector.js';
import { joinNotes } from '../collect/chooser.js';
import { joinConnections } from '../collect/connections.js';
import { joinContents } from '../collect/join.js';
import { addCounts } from '../collect/metrics.js';
import { joinGroups, usersBySecond } from '../collect/users.js';
import type { Reader } from '../format.js';

/** A recording, with the evidence that its review needs. `counts` has the number of samples of each label. */
export type Draft = ReturnType<typeof draftOf>;

/** The id of a cause that only the review finds. */
export function causeIn({ causes, failureKinds }: Recording, text: string, kind: FailureKind): number {
  const id = causes.findIndex((cause, at) => cause === text && failureKinds[at] === kind);
  if (id >= 0) return id;
  failureKinds.push(kind);
  return causes.push(text) - 1;
}

/** Joins the slices of one file, given in file order. */
export function draftOf(parts: Part[], { engine, timeResolutionMs }: Reader) {
  const timesObserved = (observation: Observation) =>
    parts.reduce((times, { observed }) => times + (observed.get(observation) ?? 0), 0);
  const { contents, counts, areLabelsFolded } = joinContents(parts, engine);
  const notes = parts.flatMap((part) => part.choiceNotes ?? []);
  const areLabelsChosen = notes.length > 0;
  const userGroups = joinGroups(parts.map((part) => part.userGroups));
  const badRecords = new BadRecords();
  for (const part of parts) badRecords.append(part.badRecords);
  const blocks = parts.flatMap((part) => part.blocks);
  const recording: Recording = {
    ...contents,
    // The lineages are let go with the draft. Blocks made in one place have one shape, which V8's loops rely on.
    blocks: blocks.map(({ length, startMs, latencyMs, connectMs, label, cause }) => ({
      length,
      startMs,
      latencyMs,
      connectMs,
      label,
      cause,
    })),
    hasConnectTimes: timesObserved('connect-times') > 0,
    timeResolutionMs,
    users: usersBySecond(userGroups, timesObserved('group-counts-only') > 0),
    loadModel: null,
    ...(areLabelsChosen && { choiceNotes: joinNotes(notes) }),
  };
  if (timesObserved('received-bytes') === 0) for (const label of recording.labels) label.receivedBytes = null;
  if (timesObserved('sent-bytes') === 0) for (const label of recording.labels) label.sentBytes = null;
  const failedSteps = parts.flatMap((part) => part.failedSteps);
  const untimed = addCounts(parts.map((part) => part.untimed));
  return {
    recording,
    failedSteps,
    untimed,
    connections: joinConnections(parts.map((part) => part.connections)),
    sentSteps: new Set(parts.flatMap((part) => [...part.sentSteps])),
    blocks,
    badRecords,
    counts,
    userGroups,
    areLabelsFolded,
    areLabelsChosen,
    timesObserved,
  };
}
