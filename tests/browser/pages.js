import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after } from 'node:test';
import { launchBrowser, openPage } from './browser.js';

const folder = mkdtempSync(join(tmpdir(), 'loadlab-page-'));
let launched;
let pages = 0;

after(async () => {
  rmSync(folder, { recursive: true });
  await (await launched)?.close();
});

/** The one browser of a test file. */
export function sharedBrowser() {
  return (launched ??= launchBrowser());
}

/** Opens the text as a file, as a reader would, until the test ends. */
export async function openHtml(context, html, options) {
  const file = join(folder, `${pages++}.html`);
  writeFileSync(file, html);
  const opened = await openPage(await sharedBrowser(), file, options);
  context.after(() => opened.page.close());
  return opened;
}
