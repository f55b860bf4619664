import assert from 'node:assert/strict';

function assertFigures(ours, theirs, what) {
  const { mean, p50, p90, p95, p99 } = ours;
  [mean, p50, p90, p95, p99].forEach((value, index) => {
    const expected = [theirs.mean, ...theirs.percentiles][index];
    assert.ok(Math.abs(value - expected) < 0.001, `${what}: loadlab has ${value} ms where DuckDB has ${expected} ms.`);
  });
}

function assertRow(ours, theirs, what) {
  assert.deepEqual([ours.requests, ours.failed], [theirs.requests, theirs.failed], `${what}: the counts differ.`);
  assertFigures(ours.latencyMs.all, theirs, what);
}

/** Throws unless a run of loadlab's report has DuckDB's figures, overall and for every label. */
export function assertAgreement(run, ofLatency, ofEngineDuration) {
  assertRow(run.summary, ofLatency.overall, 'Overall');
  assertFigures(run.summary.engineDurationMs, ofEngineDuration.overall, "The engine's duration");
  const byName = new Map(run.labels.map((label) => [label.name, label]));
  assert.equal(byName.size, ofLatency.labels.length);
  for (const theirs of ofLatency.labels) assertRow(byName.get(theirs.label), theirs, theirs.label);
}
