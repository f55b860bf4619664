import type { Report } from '../../model/report.js';
import type { Diagnosis } from '../../model/run.js';

export const validityNames: Record<Report['validity']['level'], string> = {
  ok: 'Valid',
  caution: 'Caution',
  unreliable: 'Unreliable',
};

export const causeNames: Record<Diagnosis['cause'], string> = {
  'thread-pool-starvation': 'Thread-pool starvation',
  'cpu-saturation': 'CPU saturation',
  'concurrency-limit': 'Concurrency limit',
  queueing: 'Queueing',
  none: 'No bottleneck found',
};
