import type { Report } from '../../model/report.js';

export const validityNames: Record<Report['validity']['level'], string> = {
  ok: 'Valid',
  caution: 'Caution',
  unreliable: 'Unreliable',
};
