import { connectionLeaks } from '../../../model/call-faults.js';
import type { Finding } from '../../../model/findings.js';
import type { Variant } from '../../../model/report.js';
import { describePool } from '../../explain/causes/calls.js';
import { isStarved } from '../../explain/causes/diagnose.js';

/** A leak is the diagnosis of any run but a starved one, where it is counted all the same. */
export function leakFindings({ variants }: { variants: readonly Variant[] }): Finding[] {
  return variants.flatMap(({ name, runs, overview, calls = [], extraRun }): Finding[] => {
    const [leak] = extraRun && isStarved(runs[overview?.typicalRun ?? 0]) ? connectionLeaks(extraRun) : [];
    if (!leak) return [];
    const { words, culprit } = describePool(leak.pool, leak.holder, { calls, extraRun: extraRun!, labels: [] });
    const call = { statement: culprit.statement!, function: culprit.function, file: culprit.file, line: culprit.line };
    return [{ kind: 'connection-leak', variant: name, label: leak.holder.label, headline: words.evidence[0]!, call }];
  });
}
