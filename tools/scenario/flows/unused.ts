import { unescape } from 'node:querystring';
import type { Settings } from '../schema.js';
import type { PlannedFlows } from './journeys.js';

const GENERATED = /\{\{\s*(?:uuid|timestamp|random\([^)]*\))\s*\}\}/;

/** What to tell a user who expects requests to differ where all will be the same, which a cache would flatter. */
export function samenessNotes(
  { data, route, query, headers, body }: Settings,
  flows: PlannedFlows | undefined,
): string[] {
  if (!flows || route !== undefined) {
    const [generated] = GENERATED.exec(JSON.stringify([unescape(route ?? ''), query, headers, body])) ?? [];
    return generated ? [`${generated} is sent as that very text. It is filled in only in a step of \`flows\`.`] : [];
  }
  const columns = Object.keys(flows.data.rows[0]!);
  const isUsed = columns.some((column) => usesColumn([flows.journeys.login, flows.journeys.flows], column));
  return data && !isUsed
    ? [`No step uses a column of ${data}, so every user sends the same. Write one as {{name}}.`]
    : [];
}

export const usesColumn = (steps: unknown, column: string): boolean =>
  JSON.stringify(steps).includes(`{"name":${JSON.stringify(column)},"as"`);
