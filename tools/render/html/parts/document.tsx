import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { ComponentChildren } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { bundledPath } from '../../../paths.js';

function bundle(name: string): string {
  return readFileSync(bundledPath('dist', 'page', name), 'utf8');
}

function allowed(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
}

export function Masthead({ facts, children }: { facts?: string; children?: ComponentChildren }) {
  return (
    <header class="masthead">
      <p>
        <b>loadlab</b> {facts}
      </p>
      {children}
    </header>
  );
}

/**
 * One file that can load nothing, and runs no script or style but its own. Without `data` it has no script.
 * A live page also listens to its own server.
 */
export function renderDocument(title: string, body: ComponentChildren, data?: object, { isLive = false } = {}): string {
  const style = bundle('style.css');
  const script = data && bundle(isLive ? 'live.js' : 'main.js');
  const policy = [
    "default-src 'none'",
    `style-src ${allowed(style)}`,
    `script-src ${script ? allowed(script) : "'none'"}`,
    'img-src data:',
    ...(isLive ? ["connect-src 'self'", "worker-src 'self'"] : []),
    "base-uri 'none'",
    "form-action 'none'",
  ];
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={policy.join('; ')} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title}</title>
        <link rel="icon" href="data:," />
        <style dangerouslySetInnerHTML={{ __html: style }} />
      </head>
      <body>
        {body}
        {script && (
          <>
            <script
              type="application/json"
              id="page-data"
              dangerouslySetInnerHTML={{ __html: JSON.stringify(data).replaceAll('<', '\\u003c') }}
            />
            <script dangerouslySetInnerHTML={{ __html: script }} />
          </>
        )}
      </body>
    </html>
  );
  return `<!doctype html>\n${renderToString(page)}\n`;
}
