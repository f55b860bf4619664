import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { reportSchema, type Report } from '../model/report.js';
import { readStored } from './stored.js';

/** Reads a report.json, or the one in a result folder. */
export function readReport(path: string): Promise<Report> {
  const isFolder = existsSync(path) && statSync(path).isDirectory();
  return readStored(isFolder ? join(path, 'report.json') : path, reportSchema, 'a report.json');
}
