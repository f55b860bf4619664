import { join } from 'node:path';
import { buildProject } from '../../../dist/setup/dotnet-build.js';
import { dotnet as runtime } from '../../../dist/runtimes/dotnet/attach.js';
import { ensureTool } from '../../../dist/setup/tools.js';

async function prepare(name, assembly) {
  const folder = join(import.meta.dirname, name);
  const dotnet = await ensureTool('dotnet');
  const args = [join(await buildProject(folder), assembly)];
  return { command: dotnet.command, args, folder, env: await runtime.defaults() };
}

/** Each builds its service, and says how to start it. */
export const prepareService = () => prepare('service', 'Service.dll');
export const prepareShop = () => prepare('shop', 'Shop.dll');
