import { createPrivateKey, randomBytes, X509Certificate } from 'node:crypto';
import { readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { errorCode, type Logger } from '@isomer/service';

export interface Credentials {
  token: string;
  certificate: string;
  privateKey: string;
}

export const LOOPBACK = '127.0.0.1';
const DAY_MS = 24 * 60 * 60_000;
const CERTIFICATE_DAYS = 3650;
const RENEW_WITH_DAYS_LEFT = 365;

async function makeKeyAndCertificate(now: number): Promise<string> {
  // Loaded late: only the first start needs it. In a bundle, a CommonJS module has only its default export.
  const { generate } = (await import('selfsigned')).default;
  const altNames = [{ type: 2, value: 'localhost' } as const, { type: 7, ip: LOOPBACK } as const];
  const { private: key, cert } = await generate([{ name: 'commonName', value: 'Isomer standalone' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    notBeforeDate: new Date(now - DAY_MS),
    notAfterDate: new Date(now + CERTIFICATE_DAYS * DAY_MS),
    extensions: [
      { name: 'basicConstraints', cA: false, critical: true },
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames },
    ],
  });
  return `${key.trim()}\n${cert.trim()}`;
}

function isUsable(pem: string, now: number): boolean {
  try {
    const certificate = new X509Certificate(pem);
    const renewAt = Date.parse(certificate.validTo) - RENEW_WITH_DAYS_LEFT * DAY_MS;
    return (
      Date.parse(certificate.validFrom) <= now && now < renewAt && certificate.checkPrivateKey(createPrivateKey(pem))
    );
  } catch {
    return false;
  }
}

interface Recipe {
  isUsable(text: string): boolean;
  make(): string | Promise<string>;
}

async function readOrMake(file: string, recipe: Recipe, log: Logger): Promise<string> {
  try {
    const text = (await readFile(file, 'utf8')).trim();
    if (recipe.isUsable(text)) return text;
    log.warn({ file }, 'replacing a damaged or expiring credential; copies of the old kubeconfig stop working');
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
  }
  const text = await recipe.make();
  const unfinished = `${file}.new`;
  await rm(unfinished, { force: true });
  await writeFile(unfinished, `${text}\n`, { mode: 0o600, flag: 'wx', flush: true });
  await rename(unfinished, file);
  return text;
}

/** The server's token and certificate, made on first use. */
export async function loadCredentials(directory: string, now: number, log: Logger): Promise<Credentials> {
  const token = await readOrMake(
    join(directory, 'token'),
    { isUsable: (text) => /^[\w-]{32,}$/.test(text), make: () => randomBytes(32).toString('hex') },
    log,
  );
  const pem = await readOrMake(
    join(directory, 'tls.pem'),
    { isUsable: (text) => isUsable(text, now), make: () => makeKeyAndCertificate(now) },
    log,
  );
  const privateKey = createPrivateKey(pem).export({ type: 'pkcs8', format: 'pem' }).toString();
  return { token, certificate: new X509Certificate(pem).toString(), privateKey };
}

export function kubeconfigFor(url: string, { token, certificate }: Credentials): string {
  return `apiVersion: v1
kind: Config
current-context: isomer-standalone
clusters:
  - name: isomer-standalone
    cluster:
      server: ${url}
      certificate-authority-data: ${Buffer.from(certificate).toString('base64')}
users:
  - name: isomer-standalone
    user:
      token: "${token}"
contexts:
  - name: isomer-standalone
    context:
      cluster: isomer-standalone
      user: isomer-standalone
      namespace: default
`;
}
