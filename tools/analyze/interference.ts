// Two services that are loaded at once may share a CPU, a database or a lock. A regression that fills it then slows both,
// and their ratio hides it. Being together cannot make either faster, so no more is hidden than the ref was slowed by.
import { scriptsOwnLimits } from '../model/budget.js';
import { groupBy, known, sum } from '../model/numbers.js';
import type { Report } from '../model/report.js';
import type { Label, Run, Summary } from '../model/run.js';
import { duration, rate } from '../text/words.js';

const MOST_SLOWED = { p10: 1.25, p50: 1.25, p95: 2.5 };
/** JMeter's clock, and the wait for a busy core. A load of quicker requests that fills something shows in its throughput. */
const LEAST_DELAY_MS = { quiet: 1, busy: 5 };
const LEAST_REQUESTS = 5;
/** Of the machine's cores. A round in which other programs took less was quiet. */
const QUIET_SHARE = 1 / 8;

/** The cores that the two sides, their databases and their engines kept busy in a round, and those of other programs. */
function coresIn(round: Run[]): { own: number; others: number } {
  const uses = round.flatMap(({ generator }) => generator ?? []);
  const own = sum(uses.map((use) => use.generatorCores + (use.serverCores ?? 0) + (use.dependencyCores ?? 0)));
  return { own, others: Math.max(own, ...uses.map(({ machineCores }) => machineCores)) - own };
}

/** They may have used one account, or the last of a database's connections. */
function lostRequests(runs: Run[]): string | undefined {
  const hasLoss = ({ summary: { failed, dropped, abandoned }, checks }: Run) =>
    failed || dropped || abandoned || checks.some((check) => check.failed);
  return runs.some(hasLoss) ? 'Some requests failed or were dropped, perhaps because of the other side.' : undefined;
}

function missedLimit({ budgets, variants }: Report): string | undefined {
  const limits = [
    scriptsOwnLimits,
    ...budgets.flatMap(({ text, relativeToBaseline }) => (relativeToBaseline ? [] : text)),
  ];
  const missed = variants
    .flatMap(({ budgetResults }) => budgetResults)
    .find(({ budget, outcome }) => outcome === 'missed' && limits.includes(budget));
  return missed && `A side missed ${missed.budget}, perhaps because of the other.`;
}

/** A run's warning blames other programs for a full machine, which is fair only if they took more than the other side. */
function filledMachine(rounds: Run[][]): string | undefined {
  const isFilled = (round: Run[]) =>
    round.some(({ generator }) => generator?.filledBy) && coresIn(round).own / 2 > coresIn(round).others;
  return rounds.some(isFilled) ? "Together, the two sides filled the machine's CPU." : undefined;
}

/** The part of its requests' time in which a service computes. */
function computingShare(together: Run[], alone: Run[]): number {
  const cpuMs = together.map(
    ({ generator, summary }) => (1000 * (generator?.serverCores ?? 0)) / (summary.successPerSecond ?? Infinity),
  );
  const meansMs = known(alone.map(({ summary }) => summary.latencyMs.succeeded?.mean));
  return Math.min(1, Math.min(...cpuMs) / Math.min(...meansMs)) || 0;
}

/**
 * Other programs only ever add time, so the best run of each kind is the one that they disturbed least. If they were
 * busy in every round, computing may have taken twice as long, which stretches added work as much as the rest.
 * They spare the quickest requests, which a lock or a database that is full does not.
 */
function slowedRef(name: string, rounds: Run[][], alone: Run[]): string | undefined {
  const quiet = rounds.filter((round) => coresIn(round).others < QUIET_SHARE * (round[0]!.machine?.cores ?? Infinity));
  const machine = quiet.length > 0 ? 'quiet' : 'busy';
  const together = (machine === 'quiet' ? quiet : rounds).map(([ref]) => ref!);
  const stretch = machine === 'quiet' ? 0 : computingShare(together, alone);

  const labels = new Set(alone.flatMap((run) => run.labels.map((label) => label.name)));
  const countsOf = (run: Run, label: string | null): (Label | Summary)[] =>
    label === null ? [run.summary] : run.labels.filter((each) => each.name === label && each.kind === 'request');
  const ofLabels = [null, ...labels].flatMap((label) =>
    (['p50', 'p10'] as const).map((metric) => [label, metric] as const),
  );
  const figures = [...ofLabels, [null, 'p95'] as const];
  for (const [label, metric] of figures) {
    const [beside, without] = [together, alone].map((runs) => {
      const measured = runs
        .flatMap((run) => countsOf(run, label))
        .filter(({ succeeded }) => succeeded >= LEAST_REQUESTS);
      return Math.min(
        ...known(
          measured.map(({ latencyMs, noise }) => (metric === 'p10' ? noise?.p10Ms : latencyMs.succeeded?.[metric])),
        ),
      );
    }) as [number, number];
    const [more, delayMs] = metric === 'p10' ? [0, LEAST_DELAY_MS.quiet] : [stretch, LEAST_DELAY_MS[machine]];
    const allowedMs = Math.max(without * (MOST_SLOWED[metric] + more), without + delayMs);
    if (beside > allowedMs && beside < Infinity) {
      const figure = label === null ? metric : `${metric} of "${label}"`;
      return `Beside the other side, ${name}'s ${figure} was ${duration(beside)}, and alone ${duration(without)}.`;
    }
  }
  const [beside, without] = [together, alone].map((runs) =>
    Math.max(0, ...known(runs.map(({ summary }) => summary.successPerSecond))),
  ) as [number, number];
  if (beside * (MOST_SLOWED.p50 + stretch) >= without) return undefined;
  return `Beside the other side, ${name} answered ${rate(beside)}, and alone ${rate(without)}.`;
}

/** How loading both sides at once may have changed their figures. `alone` holds the ref's runs without the other side. */
export function findInterference(report: Report, alone: Run[]): string | undefined {
  const runs = report.variants.flatMap((variant) => variant.runs);
  const rounds = groupBy(runs, ({ repeat }) => repeat);
  const { name } = report.variants[0]!;
  return lostRequests(runs) ?? missedLimit(report) ?? filledMachine(rounds) ?? slowedRef(name, rounds, alone);
}
