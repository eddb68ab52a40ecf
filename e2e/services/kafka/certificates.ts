import { execFile } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

/** PEM text. */
export interface Certificates {
  ca: string;
  /** A client's, signed by `ca`. */
  cert: string;
  key: string;
  /** An authority that has signed nothing here. */
  otherCa: string;
}

const run = promisify(execFile);

/** Also leaves `ca.crt`, and the server's key and certificate as `server.pem`, in the directory. */
export async function makeCertificates(directory: string, address: string): Promise<Certificates> {
  async function issue(name: string, ...more: string[]): Promise<{ cert: string; key: string }> {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes', '-keyout', `${name}.key`];
    const cert = ['-x509', '-days', '2', '-subj', `/CN=${name}`, '-out', `${name}.crt`];
    await run('openssl', ['req', ...key, ...cert, ...more], { cwd: directory });
    const read = (extension: string) => readFile(join(directory, `${name}.${extension}`), 'utf8');
    return { cert: await read('crt'), key: await read('key') };
  }
  const [ca, other] = await Promise.all([issue('ca'), issue('other')]);
  const signed = ['-CA', 'ca.crt', '-CAkey', 'ca.key', '-addext', 'basicConstraints=CA:FALSE'];
  const server = await issue('server', ...signed, '-addext', `subjectAltName=IP:${address}`);
  await writeFile(join(directory, 'server.pem'), server.key + server.cert);
  return { ca: ca.cert, otherCa: other.cert, ...(await issue('user', ...signed)) };
}
