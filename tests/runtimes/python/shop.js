import { join } from 'node:path';
import { withDrivers } from './builds.js';

export async function prepareShop() {
  return { command: join(await withDrivers(), 'python'), args: ['shop.py'], folder: join(import.meta.dirname, 'shop') };
}
