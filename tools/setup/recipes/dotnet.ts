import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fromCondaForge } from '../conda.js';
import { ask, type Recipe, suitableVersion } from '../recipe.js';

const QUIET = {
  DOTNET_CLI_TELEMETRY_OPTOUT: '1',
  DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: '1',
  DOTNET_GENERATE_ASPNET_CERTIFICATE: 'false',
  DOTNET_ADD_GLOBAL_TOOLS_TO_PATH: 'false',
  DOTNET_NOLOGO: '1',
};

/** Without these, a build would have to ask NuGet, or the API could not start. */
const WEB_PARTS = ['shared/Microsoft.AspNetCore.App', 'packs/Microsoft.AspNetCore.App.Ref'];

function hasWebParts(home: string, sdkVersion: string): boolean {
  const major = `${parseInt(sdkVersion)}.`;
  return WEB_PARTS.map((part) => join(home, part)).every(
    (folder) => existsSync(folder) && readdirSync(folder).some((version) => version.startsWith(major)),
  );
}

export const dotnet: Recipe = {
  name: 'dotnet',
  title: '.NET',
  homeVariable: 'DOTNET_ROOT',
  program: 'dotnet',
  places: ['dotnet', 'lib/dotnet/dotnet', 'dotnet/dotnet'],
  async inspect(command) {
    const listing = await ask(command, ['--list-sdks'], QUIET);
    const sdks = [...listing.matchAll(/^(\d\S+) \[(.+)\]$/gm)].map(([, version = '', folder = '']) => ({
      version,
      home: dirname(folder),
    }));
    // They are listed from the oldest to the newest.
    const sdk = sdks.findLast(({ version, home }) => hasWebParts(home, version));
    if (!sdk) throw new Error(sdks.length ? 'It has no SDK with ASP.NET Core.' : 'It has no .NET SDK.');
    const version = suitableVersion(sdk.version, { title: '.NET', pattern: /(.+)/, oldest: '8' });
    // The diagnostic socket is a control port. Someone who wants dotnet-counters can ask for it.
    const diagnostics = process.env.DOTNET_EnableDiagnostics ?? '0';
    const env = { ...QUIET, DOTNET_ROOT: sdk.home, DOTNET_EnableDiagnostics: diagnostics };
    return { version, command, args: [], env, home: sdk.home };
  },
  ...fromCondaForge('dotnet', '10.0.100'),
  manual: {
    linux:
      'curl -fsSL https://dot.net/v1/dotnet-install.sh | bash -s -- --channel 10.0 && export DOTNET_ROOT=~/.dotnet',
    darwin: 'brew install --cask dotnet-sdk',
    win32: 'winget install --exact --id Microsoft.DotNet.SDK.10',
  },
};
