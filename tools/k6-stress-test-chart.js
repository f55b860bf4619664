#!/usr/bin/env node
// Another name for `loadlab report`.
import { main } from '../dist/cli/main.js';

await main(['report', ...process.argv.slice(2)]);
