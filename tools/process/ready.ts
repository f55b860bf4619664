import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import http from 'node:http';
import https from 'node:https';
import { connect } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { rootCertificates, type TLSSocket } from 'node:tls';
import { RunError } from '../errors.js';
import type { Child } from './child.js';
import { unlessInterrupted } from '../caller.js';

export const CERTIFICATE_ADVICE = 'If it is self-signed, add --insecure, or `insecure: true` to the scenario.';

/** Waiting cannot help. */
class NeverReadyError extends RunError {}

export interface Readiness {
  /** Resolves once the server is ready; otherwise rejects with the reason. */
  check(): Promise<void>;
  timeoutSeconds: number;
}

/** Waits for a server, and says why if it never gets ready. `child` is null for one that loadlab did not start. */
export async function waitUntilReady(child: Child | null, { check, timeoutSeconds }: Readiness): Promise<void> {
  const deadline = Date.now() + timeoutSeconds * 1000;
  try {
    for (;;) {
      const failure = await unlessInterrupted(check().catch((error: Error) => error));
      if (child?.hasEnded()) {
        const { description } = await child.ended;
        throw new RunError(`${child.name} ${description} before it was ready.${child.lastOutput()}`);
      }
      if (!failure) return;
      if (failure instanceof NeverReadyError) throw failure;
      if (Date.now() > deadline) {
        throw new RunError(
          `${child?.name ?? 'The server'} was not ready after ${timeoutSeconds} s: ${failure.message}${child?.lastOutput() ?? ''}`,
        );
      }
      await setTimeout(100);
    }
  } catch (error) {
    await child?.stop();
    throw error;
  }
}

/** Node's own, and as the engines do, those of SSL_CERT_FILE. */
async function readAuthorities(): Promise<string[] | undefined> {
  const { SSL_CERT_FILE, NODE_EXTRA_CA_CERTS = '' } = process.env;
  if (!SSL_CERT_FILE) return undefined;
  const files = [SSL_CERT_FILE, NODE_EXTRA_CA_CERTS].map((file) => readFile(file, 'utf8').catch(() => []));
  return [rootCertificates, ...(await Promise.all(files))].flat();
}

/** A readiness check: the URL answers below 400. A redirect counts, and is not followed to a host nobody named. */
export async function answers(url: string, insecure = false, clientPem?: string): Promise<void> {
  const { get } = url.startsWith('https:') ? https : http;
  const tls = {
    rejectUnauthorized: !insecure,
    ca: get === https.get ? await readAuthorities() : undefined,
    cert: clientPem,
    key: clientPem,
  };
  const request = get(url, { agent: false, ...tls, signal: AbortSignal.timeout(5000) });
  const [response] = (await once(request, 'response').catch(({ name, code, message }: NodeJS.ErrnoException) => {
    if (!insecure && (request.socket as TLSSocket | null)?.authorizationError)
      throw new NeverReadyError(
        `The certificate of ${new URL(url).host} is not trusted (${code}). ${CERTIFICATE_ADVICE}`,
      );
    throw new Error(`${url} did not answer (${name === 'AbortError' ? 'timed out' : (code ?? message)}).`);
  })) as [http.IncomingMessage];
  response.destroy();
  if (response.statusCode! >= 400) throw new Error(`${url} answered ${response.statusCode}.`);
}

/** A readiness check: something accepts connections at the URL's host and port. */
export async function listens(url: string): Promise<void> {
  const { hostname, port, protocol, host } = new URL(url);
  const socket = connect(Number(port) || (protocol === 'https:' ? 443 : 80), hostname.replace(/^\[|\]$/g, ''));
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(5000) });
  } catch (error) {
    const { name, code } = error as NodeJS.ErrnoException;
    throw new Error(`nothing accepts connections at ${host} (${name === 'AbortError' ? 'timed out' : code}).`, {
      cause: error,
    });
  } finally {
    socket.destroy();
  }
}

export function isInUse(url: string): Promise<boolean> {
  return listens(url).then(
    () => true,
    () => false,
  );
}
