import { dirname } from 'node:path';
import { condaCommand, fromCondaForge } from '../../dist/setup/conda.js';
import { provide } from '../../dist/setup/provide.js';
import { ask, suitableVersion } from '../../dist/setup/recipe.js';

const env = { POWERSHELL_TELEMETRY_OPTOUT: '1', POWERSHELL_UPDATECHECK: 'Off', POWERSHELL_DIAGNOSTICS_OPTOUT: '1' };

const recipe = {
  name: 'powershell',
  title: 'PowerShell',
  program: 'pwsh',
  places: ['bin/pwsh', 'Library/bin/pwsh'],
  async inspect(command) {
    const rule = { title: 'PowerShell', pattern: /^PowerShell (\S+)/m, oldest: '7' };
    const version = suitableVersion(await ask(command, ['--version'], env), rule);
    return { version, command, args: ['-NoProfile', '-NonInteractive'], env, home: dirname(command) };
  },
  ...fromCondaForge('powershell', '7.6.6'),
  manual: {
    linux: condaCommand('powershell'),
    darwin: 'brew install powershell',
    win32: 'winget install --exact --id Microsoft.PowerShell',
  },
};

/** Only tests need PowerShell. They get it as a run gets its tools. */
export const ensurePowerShell = () => provide(recipe);
