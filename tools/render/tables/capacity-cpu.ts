// The columns of a capacity search that say what a request costs.
import type { Report, Variant } from '../../model/report.js';
import { named, number, rate } from '../../text/words.js';
import { figureColumn, type Cell, type Column } from './table.js';

const tones = { better: 'good', worse: 'bad', unclear: undefined, contested: undefined } as const;
const signed = (ratio: number) => `${ratio < 1 ? '−' : '+'}${number(Math.round(100 * Math.abs(ratio - 1)))}%`;

function cpuCell({ capacity }: Variant): Cell | null {
  if (!capacity?.atOneRate) return null;
  const { cpuMsPerRequest: value, proxyCpuMsPerRequest: ofProxy } = capacity.atOneRate;
  return { text: number(value), value, ...(ofProxy !== null && { note: `proxy ${number(ofProxy)}` }) };
}

function changeCell({ capacity }: Variant): Cell | null {
  const { versus, change } = capacity?.atOneRate ?? {};
  if (!versus || !change?.ratio || !change.interval) return null;
  const text = `${signed(change.ratio)} (${change.interval.map(signed).join(' to ')})`;
  return { text, value: change.ratio, note: `vs ${named(versus)}`, tone: tones[change.verdict] };
}

/** At one rate where the search had `cpuRounds`, and otherwise at each variant's capacity. */
export function capacityCpuColumns({ variants }: Report): Column<Variant>[] {
  const perSecond = variants.map(({ capacity }) => capacity?.atOneRate?.ratePerSecond).find(Boolean);
  if (!perSecond) return [figureColumn('CPU', 'ms/req', ({ capacity }) => capacity?.cpuMsPerRequest)];
  return [
    { title: `CPU at ${rate(perSecond)}`, unit: 'ms/req', cell: cpuCell },
    { title: 'CPU change', unit: '95% interval', cell: changeCell },
  ];
}
