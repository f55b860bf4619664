// Loaded ahead of a measured Node program. As the program ends, writes its peak resident memory in KiB to descriptor 3.
const { writeSync } = process.getBuiltinModule('node:fs');

process.on('exit', () => writeSync(3, String(process.resourceUsage().maxRSS)));
