import { create } from 'xmlbuilder2';
import type { Report, Variant } from '../model/report.js';
import type { Run } from '../model/run.js';
import { findingStatement } from './common/findings.js';
import { LOG_COMMAND_SIGN, plainLine } from '../text/lines.js';
import { labelsTable } from './tables/labels.js';
import { headingText } from './tables/table.js';

interface TestCase {
  name: string;
  result: 'passed' | 'failure' | 'error' | 'skipped';
  message: string;
}

const results = { met: 'passed', missed: 'failure', unknown: 'error' } as const;

/** xmlbuilder2 leaves alone whatever looks like an entity, and "&nbsp;" in a label would ruin the file. */
function xmlText(text: string): string {
  return plainLine(text).replaceAll('&', '&amp;');
}

function runCase({ repeat, status, problem, summary }: Run): TestCase {
  const name = `run ${repeat} completes`;
  if (status !== 'complete') return { name, result: 'error', message: `Run ${repeat}: ${status}. ${problem ?? ''}` };
  if (summary.requests === 0) return { name, result: 'error', message: `Run ${repeat} has no request.` };
  return { name, result: 'passed', message: `${summary.requests} requests, ${summary.failed} failed.` };
}

function listCases(report: Report, variant: Variant): TestCase[] {
  const { skipped } = variant;
  if (skipped !== null) {
    const names = report.budgets.length > 0 ? report.budgets.map(({ text }) => text) : ['runs'];
    return names.map((name) => ({ name, result: 'skipped', message: skipped }));
  }
  const named = report.gate?.variants ?? [];
  const gated = named.length === 0 || named.includes(variant.name) || named.includes(variant.group);
  const budgetCases = variant.budgetResults.map(({ budget, outcome, message }): TestCase =>
    gated
      ? { name: budget, result: results[outcome], message }
      : { name: budget, result: 'skipped', message: `Not gated (${outcome}). ${message}` },
  );
  // With no budget, the runs are the cases: CI servers take a file without any for a fault.
  const runCases = variant.runs.map(runCase).filter(({ result }) => result === 'error' || budgetCases.length === 0);
  return [...budgetCases, ...runCases];
}

const MOST_LABEL_ROWS = 50;

/** Findings and labels pass no judgement, so they are a suite's output and no cases. */
function listNotes(report: Report, variant: Variant): string[] {
  const findings = (report.findings ?? []).filter((finding) => finding.variant === variant.name);
  const { headings, rows, leftOut } = labelsTable({ ...report, variants: [variant] }, MOST_LABEL_ROWS);
  return [
    ...findings.map((finding) => findingStatement(report, finding)).map(({ title, text }) => `${title}: ${text}`),
    ...rows.map((row) => row.map(({ text }, column) => `${headingText(headings[column]!)}: ${text}`).join('; ')),
    ...(leftOut ? [leftOut] : []),
  ];
}

function totals(cases: TestCase[]) {
  const count = (wanted: TestCase['result']) => cases.filter(({ result }) => result === wanted).length;
  return { tests: cases.length, failures: count('failure'), errors: count('error'), skipped: count('skipped') };
}

/** A suite for each variant and a case for each budget. */
export function renderJunit(report: Report): string {
  const suites = report.variants.map((variant) => ({
    name: xmlText(`${report.title}: ${variant.name}`),
    cases: listCases(report, variant),
    notes: listNotes(report, variant),
  }));
  const cutShort = report.warnings.find(({ code }) => code === 'batch-incomplete');
  if (cutShort) {
    suites.push({
      name: xmlText(report.title),
      notes: [],
      cases: [{ name: 'batch completes', result: 'error', message: cutShort.message }],
    });
  }
  const root = create({ version: '1.0', encoding: 'UTF-8', invalidCharReplacement: '\ufffd' }).ele('testsuites', {
    name: xmlText(report.title),
    ...totals(suites.flatMap(({ cases }) => cases)),
  });
  for (const { name: suiteName, cases, notes } of suites) {
    const suite = root.ele('testsuite', { name: suiteName, ...totals(cases) });
    for (const { name, result, message } of cases) {
      // Azure DevOps shows a case by its name alone.
      const testCase = suite.ele('testcase', { classname: suiteName, name: `${suiteName}: ${xmlText(name)}` });
      if (result === 'passed') testCase.ele('system-out').txt(xmlText(message));
      else testCase.ele(result, { message: xmlText(message) }).txt(xmlText(message));
    }
    if (notes.length > 0) suite.ele('system-out').txt(notes.map(xmlText).join('\n'));
  }
  return `${root.end({ prettyPrint: true }).replace(LOG_COMMAND_SIGN, '&#35;')}\n`;
}
