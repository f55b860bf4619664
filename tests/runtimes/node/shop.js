import { join } from 'node:path';
import { installPackages } from './packages.js';

/** Says how to start the shop. */
export async function prepareShop() {
  const folder = join(import.meta.dirname, 'shop');
  return { command: process.execPath, args: ['server.cjs'], folder, env: { NODE_PATH: await installPackages() } };
}
