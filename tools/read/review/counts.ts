import type { Recording } from '../../model/recording.js';

/** The number of samples of each label. */
export function samplesByLabel({ blocks, labels }: Recording): Float64Array {
  const counts = new Float64Array(labels.length);
  for (const { length, label } of blocks) {
    for (let index = 0; index < length; index++) counts[label[index]!]!++;
  }
  return counts;
}
