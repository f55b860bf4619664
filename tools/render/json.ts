import type { Report } from '../model/report.js';

/** Indented for people, with each series of numbers on one line. */
export function renderJson(report: Report): string {
  // A string holds no raw line break, so this pattern cannot match inside one.
  const series = /\[\n(?: +(?:null|[-+\d.e]+),?\n)+ *\]/g;
  return `${JSON.stringify(report, null, 2).replace(series, (numbers) => numbers.replace(/\s/g, ''))}\n`;
}
