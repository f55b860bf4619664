import { existsSync } from 'node:fs';
import { buildTrends, takeTrendFigures } from '../analyze/trends.js';
import { InputError } from '../errors.js';
import { renderIndex } from '../render/html/index-page.js';
import { resultsFiles } from '../store/layout.js';
import { listBatches } from '../store/listings.js';
import { writeWhole } from './reporting/outputs.js';

/** Writes the page that lists and charts every batch under a results folder. Returns its path. */
export async function writeIndex(root: string): Promise<string> {
  if (!existsSync(root)) throw new InputError(`There is no folder ${root}. Name the one that holds the results.`);
  const batches = await listBatches(root, takeTrendFigures);
  const { index } = resultsFiles(root);
  await writeWhole(index, renderIndex(batches, buildTrends(batches)));
  return index;
}
