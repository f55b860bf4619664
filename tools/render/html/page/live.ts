// The script of the page of a batch in progress.
import { Chart } from 'chart.js';
import { h, render } from 'preact';
import type { LiveEvents } from '../../common/live-events.js';
import { pacer } from '../../common/pacer.js';
import type { PageData } from '../../common/page-data.js';
import { keepViewInAddress, reloadKeepingView } from './address.js';
import { data, replaceData, wholeSeconds } from './data.js';
import { slots } from './slots.js';
import { change, firstView, systemIsDark, view } from './state.js';

/** The browser may share its machine with the load. */
const pauseAfter = pacer(0.03);

const events = new EventSource('events');
/** It keeps the report for a reload after loadlab has exited. Not every browser allows one. */
const keeper = (async () => {
  await navigator.serviceWorker.register('keeper.js');
  await navigator.serviceWorker.ready;
})().catch(() => {});
const status = document.getElementById('live-status')!;
let undrawn: PageData | undefined = data;
let pause: number | undefined;

function on<Kind extends keyof LiveEvents>(kind: Kind, take: (data: LiveEvents[Kind]) => void): void {
  events.addEventListener(kind, (event) => take(JSON.parse(event.data as string) as LiveEvents[Kind]));
}

function fill(name: keyof typeof slots): void {
  render(h(slots[name], null), document.querySelector(`[data-slot="${name}"]`)!);
}

function draw(): void {
  if (document.hidden || !undrawn?.variants.some(({ runs }) => runs.length > 0)) return;
  const beganMs = performance.now();
  const { fromSeconds, toSeconds } = view.get();
  const isZoomed = toSeconds - fromSeconds < wholeSeconds;
  replaceData(undrawn);
  undrawn = undefined;
  change(isZoomed ? {} : { toSeconds: wholeSeconds });
  fill('headline');
  fill('timelines');
  clearTimeout(pause);
  const resume = () => {
    pause = undefined;
    draw();
  };
  pause = window.setTimeout(resume, pauseAfter(performance.now() - beganMs));
}

on('status', (text) => (status.textContent = text));
on('charts', ({ charts, isUnderLoad }) => {
  undrawn = charts;
  if (pause === undefined || !isUnderLoad) draw();
});
on('done', () => {
  // loadlab serves the report until the events are closed, which the reload does.
  events.onerror = null;
  void keeper.then(reloadKeepingView);
});
events.onerror = () => {
  events.close();
  status.textContent = 'loadlab no longer answers, so these charts are out of date. Its terminal says why.';
};
document.addEventListener('visibilitychange', draw);
systemIsDark.addEventListener('change', () => change({}));
firstView.sideBySide = data.variants.length <= 3;
keepViewInAddress();
fill('theme');
draw();

// For the browser's console, and for tests.
Object.assign(window, { Chart });
