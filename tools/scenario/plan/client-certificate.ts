import { createPrivateKey, X509Certificate } from 'node:crypto';
import { resolve } from 'node:path';
import { readNamedFile } from '../flows/place.js';
import type { Settings } from '../schema.js';
import { SettingError } from './load.js';
import { fill, type Lookup } from './placeholders.js';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Both trees of --against show the same certificate, which git may well ignore. */
export function withCertificatePaths(settings: Settings, folder: string): Settings {
  const { cert, key } = settings;
  return { ...settings, ...(cert && { cert: resolve(folder, cert) }), ...(key && { key: resolve(folder, key) }) };
}

function parsed<Value>(setting: 'cert' | 'key', problem: string, parse: () => Value): Value {
  try {
    return parse();
  } catch {
    throw new SettingError(setting, problem);
  }
}

/** The chain and then its key, as one PEM text in the forms that every engine reads. */
export function readClientCertificate({ cert, key }: Pick<Settings, 'cert' | 'key'>): string | undefined {
  if (!cert) return undefined;
  const [setting, keyFile] = key ? (['key', key] as const) : (['cert', cert] as const);
  const blocks = readNamedFile(cert, '', ['cert']).toString().match(CERTIFICATE) ?? [''];
  const chain = parsed(
    'cert',
    `${cert} holds no PEM certificate. Convert a .pfx or .p12 file with "openssl pkcs12 -in FILE -nodes -out client.pem".`,
    () => blocks.map((block) => new X509Certificate(block)),
  );
  const keyText = readNamedFile(keyFile, '', [setting]).toString();
  const privateKey = parsed(
    setting,
    keyText.includes('ENCRYPTED')
      ? `The key in ${keyFile} has a passphrase. Write it without one: "openssl pkey -in FILE -out client.key".`
      : `${keyFile} holds no PEM private key. Name the file that does with --key or \`key:\`.`,
    // Without a passphrase, OpenSSL would ask the terminal for one.
    () => createPrivateKey({ key: keyText, passphrase: '' }),
  );
  if (!chain[0]!.checkPrivateKey(privateKey))
    throw new SettingError(setting, `The key in ${keyFile} does not belong to the first certificate in ${cert}.`);
  return chain.join('') + privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
}

export function checkClientCertificate(settings: Settings, mayCallOthers: boolean, lookup: Lookup): void {
  const { cert, key, url = '' } = settings;
  if (key && !cert) throw new SettingError('key', '`key` needs the certificate that it belongs to: --cert or `cert:`.');
  if (!readClientCertificate(settings) || mayCallOthers) return;
  if (!/^https:/i.test(fill(url, 'url', (name) => lookup(name) ?? name)))
    throw new SettingError('cert', '`cert` cannot take effect without HTTPS. Give an https:// `url`.');
}
