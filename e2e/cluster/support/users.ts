import { randomBytes } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { eventually } from '@isomer/service/testing';
import { apply, get, kubectl, run } from './commands.ts';

/** Writes a kubeconfig for the cluster under test with this `user`, and gives its path. */
export async function kubeconfigFor(folder: string, user: object): Promise<string> {
  const config = JSON.parse(await kubectl('config', 'view', '--minify', '--flatten', '--output=json'));
  config.users[0].user = user;
  const file = join(folder, `kubeconfig-${randomBytes(4).toString('hex')}`);
  await writeFile(file, JSON.stringify(config), { mode: 0o600 });
  return file;
}

/** A kubeconfig's `user` that has nothing but a certificate, signed by the cluster. */
export async function certifiedUser(folder: string, name: string, group: string): Promise<object> {
  const keyFile = join(folder, `${name}.key`);
  const newKey = ['-newkey', 'rsa:2048', '-nodes', '-keyout', keyFile];
  const request = await run('openssl', ['req', '-new', ...newKey, '-subj', `/O=${group}/CN=${name}`]);
  const signing = {
    signerName: 'kubernetes.io/kube-apiserver-client',
    usages: ['client auth'],
    expirationSeconds: 3600,
  };
  await apply({
    apiVersion: 'certificates.k8s.io/v1',
    kind: 'CertificateSigningRequest',
    metadata: { name },
    spec: { request: btoa(request), ...signing },
  });
  try {
    await kubectl('certificate', 'approve', name);
    const certificate = await eventually(async () => {
      const { status } = await get('csr', name);
      if (!status.certificate) throw new Error('The cluster does not sign client certificates.');
      return status.certificate;
    });
    return { 'client-certificate-data': certificate, 'client-key-data': await readFile(keyFile, 'base64') };
  } finally {
    await kubectl('delete', 'csr', name);
  }
}
