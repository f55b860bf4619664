import type { Command } from 'commander';

export function addInit(program: Command): void {
  program
    .command('init')
    .description('write a commented scenario for your own service')
    .argument('[dir]', 'where to write it', '.')
    .option(
      '--from <file>',
      'import curl commands, a HAR file, OpenAPI, Swagger or a Postman collection; - is standard input',
    )
    .option('--origin <host>', 'the server to keep of a HAR file (default: the busiest)')
    .option('--writes', 'of OpenAPI, Swagger or Postman, also send the requests that change data')
    .action(async (folder: string, options: { from?: string; origin?: string; writes?: boolean }) => {
      const { paths, notes } = await (await import('../commands/init.js')).init(folder, options);
      const lines = [`Wrote ${paths.join(', ')}.`, ...notes, `Edit the scenario, then: loadlab run ${paths[0]}`];
      process.stdout.write(`${lines.join('\n')}\n`);
    });
}
