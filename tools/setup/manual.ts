import which from 'which';

const LINUX_INSTALLERS = {
  'apt-get': 'sudo apt-get install',
  dnf: 'sudo dnf install',
  pacman: 'sudo pacman -S',
  apk: 'sudo apk add',
};

/** How users install a tool themselves. A system that is left out cannot have the tool. */
export interface ManualCommands {
  /** A command for any distribution. */
  linux: string;
  /** The package's name, where distributions have a suitable one. */
  linuxPackages?: Record<keyof typeof LINUX_INSTALLERS, string>;
  darwin: string;
  win32?: string;
}

export function manualCommand(commands: ManualCommands, platform = process.platform): string | undefined {
  if (platform === 'darwin' || platform === 'win32') return commands[platform];
  if (platform !== 'linux') return undefined;
  for (const [installer, name] of Object.entries(commands.linuxPackages ?? {})) {
    if (which.sync(installer, { nothrow: true })) {
      return `${LINUX_INSTALLERS[installer as keyof typeof LINUX_INSTALLERS]} ${name}`;
    }
  }
  return commands.linux;
}
