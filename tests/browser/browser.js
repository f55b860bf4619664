// Opens reports in a real Chromium.
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import which from 'which';

const executablePath =
  process.env.LOADLAB_CHROMIUM ??
  ['chromium', 'chromium-browser', 'google-chrome'].map((name) => which.sync(name, { nothrow: true })).find(Boolean);
const noBrowser = 'No Chromium is on PATH. Install it, or set LOADLAB_CHROMIUM to its program.';

/** The options of a test that needs a browser. In CI nothing is skipped, so a missing browser fails the test. */
export const needsBrowser = { skip: !executablePath && !process.env.CI && noBrowser };

export function launchBrowser() {
  if (!executablePath) throw new Error(noBrowser);
  const offline = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--no-first-run', ...offline] });
}

/** Opens a file or a URL. `errors` and `requests` go on filling while the page is open. */
export async function openPage(browser, address, options = {}) {
  const url = address.startsWith('http:') ? address : pathToFileURL(address).href;
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
  const errors = [];
  const requests = [];
  page.on('console', (message) => ['error', 'warning'].includes(message.type()) && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('dialog', (dialog) => errors.push(`A dialog opened: ${dialog.message()}`) && dialog.dismiss());
  page.on('request', (request) => request.url() !== url && requests.push(request.url()));
  await page.goto(url);
  return { page, errors, requests };
}

/** Every chart in page order, with its axes and lines. `painted` says that its canvas has colour on it. */
export function chartsOn(page) {
  return page.evaluate(() =>
    [...document.querySelectorAll('canvas')].map((canvas) => {
      const { scales, data } = window.Chart.getChart(canvas);
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d', { willReadFrequently: true });
      copy.drawImage(canvas, 0, 0);
      const pixels = copy.getImageData(0, 0, canvas.width, canvas.height).data;
      const axis = ({ type, min, max }) => ({ type, min, max });
      // A stepped line has both ends of each bucket.
      const readValues = (points) =>
        points.filter((_, at) => points[0].x > 0 || canvas.tabIndex < 0 || at % 2).map(({ y }) => y);
      return {
        name: canvas.ariaLabel,
        painted: pixels.some((red, index) => index % 4 === 0 && Math.abs(red - pixels[index + 2]) > 35),
        x: axis(scales.x),
        y: axis(scales.y),
        lines: data.datasets
          .filter((line) => line.data.length > 0)
          .map((line) => ({ label: line.label, color: line.borderColor, values: readValues(line.data) })),
      };
    }),
  );
}

/** Opens a report in a browser of its own: its console errors, network requests, charts and visible text. */
export async function inspectReport(file) {
  const browser = await launchBrowser();
  try {
    const { page, errors, requests } = await openPage(browser, file);
    return { charts: await chartsOn(page), text: await page.innerText('body'), errors, requests };
  } finally {
    await browser.close();
  }
}
