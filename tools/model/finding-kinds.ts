import { named } from '../text/words.js';

/** The gravest first, which is the order of a report's findings. */
export const findingKinds = [
  'connection-leak',
  'label-failing',
  'label-gone',
  'failure-stretch',
  'label-slower',
  'more-queries',
  'memory-growth',
  'drift',
  'tail-rise',
  'larger-reply',
  'function-grew',
  'label-faster',
] as const;

/** Its headline, with its variant where there are several and the headline leaves that out. That of a comparison names both sides. */
export function findingInWords(
  { variant, headline, change }: { variant: string; headline: string; change?: object | undefined },
  isAmongOthers: boolean,
): string {
  return isAmongOthers && !change ? `In ${named(variant)}: ${headline}` : headline;
}
