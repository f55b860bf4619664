import type { Report, Variant } from '../../model/report.js';

/** The palette in tools/render/html/page/theme.css has this many colours. */
const COLORS = 6;
/** Later lines have dashes, through which one with the same values still shows. */
const SOLID_LINES = 3;
export const dashPatterns = [[], [7, 3], [2, 3], [9, 3, 2, 3], [14, 4], [4, 6]];

/** In a sweep the colour tells the variant and the dashes tell the swept value; the last, where trouble is, has none. */
export function styleVariant({ variants, sweep }: Report, variant: Variant): { color: number; dash: number } {
  const groups = [...new Set(variants.map(({ group }) => group))];
  const byGroup = sweep && groups.length > 1 && groups.length <= COLORS;
  const index = variants.indexOf(variant);
  const values = sweep ? [...new Set(variants.map(({ settings }) => settings[sweep.setting]))].reverse() : [];
  const dash = byGroup ? values.indexOf(variant.settings[sweep.setting]) : Math.floor(index / SOLID_LINES);
  return { color: byGroup ? groups.indexOf(variant.group) : index % COLORS, dash: dash % dashPatterns.length };
}
