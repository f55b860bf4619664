// Reports on the shop of work-builders.js, and ways to read them.
import { judgeGate } from '../../dist/analyze/judge/gate.js';
import { reportSchema } from '../../dist/model/report.js';
import { reportOf } from './builders.js';
import { CUSTOMER, heap, query, shop, usualCalls } from './work-builders.js';

const against = { ref: 'main', commit: '' };
export const main = shop();
export const compared = (tree, budgets = [], base = main) =>
  reportSchema.parse(reportOf({ main: base, tree: shop(tree) }, { against, budgets }));
export const results = ({ variants }) =>
  Object.fromEntries(variants.at(-1).budgetResults.map((one) => [one.budget, one]));
export const alone = (budget, fields) => results(reportOf({ shop: shop(fields) }, { budgets: [budget] }))[budget];
export const relative = (budget, tree, base) => results(compared(tree, [budget], base))[budget];
export const outcome = (report) => judgeGate(report, []).outcome;
export const kinds = ({ findings }) => findings.map(({ kind }) => kind);
export const plus = (...calls) => ({ calls: [...usualCalls, ...calls] });
export const loop = query('List orders', CUSTOMER, 50);
export const LEAKING = heap([36, 54, 72, 90, 108, 113]);
