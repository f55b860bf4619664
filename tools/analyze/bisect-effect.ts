// A history may have several regressions, so the label and the cause of a commit come from its runs and its parent's.
import { blameInWords } from '../model/culprit-words.js';
import type { Report } from '../model/report.js';
import { analyzeBatch, type Batch } from './batch/report.js';
import { findSymptom } from './bisect.js';
import { typicalRun } from './judge/verdict/facts.js';

/** Each compares a commit with the working tree. */
interface Steps {
  first: Batch;
  /** Of the last commit before the change. */
  before: Batch;
  /** Of the first that has it, unless only the working tree does. */
  after: Batch | undefined;
}

/** Less than this of a change is not the whole of it. */
const NEARLY_ALL = 0.9;

function listTold({ findings = [], variants }: Report): string {
  const own = findings.filter(({ variant }) => variant === variants[1]!.name);
  return JSON.stringify(own.map(({ kind, label, call }) => [kind, label, call?.statement]).sort());
}

/** Undefined where it is what the ref and the working tree show too, and empty where the two commits' runs show nothing. */
export function describeEffect({ first, before, after }: Steps, share: number): string | undefined {
  // Runs of two batches were not made in the same rounds.
  const pair = after ? { ...before, rounds: undefined, variants: [before.variants[0]!, after.variants[0]!] } : before;
  const own = analyzeBatch(pair);
  if (share >= NEARLY_ALL && listTold(own) === listTold(analyzeBatch(first))) return undefined;
  if (!findSymptom(own)) return '';
  return [own.verdict.text, blameInWords(typicalRun(own.variants[1]!)!)].filter(Boolean).join(' ');
}
