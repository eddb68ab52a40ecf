import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { freePort } from '../../support/services.ts';
import { kubeconfig } from './target.ts';

export async function spawnTraefik(flags: string[], KUBECONFIG: string): Promise<AsyncDisposable & { log(): string }> {
  const child = spawn('traefik', flags, { env: { PATH: process.env.PATH, KUBECONFIG } });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (log = (log + chunk).slice(-8000)));
  await once(child, 'spawn');
  const closed = once(child, 'close');
  return {
    log: () => log,
    async [Symbol.asyncDispose]() {
      child.kill('SIGKILL');
      await closed;
    },
  };
}

/** Traefik on this machine, serving one namespace's Ingresses over TLS on loopback. It may not be listening yet. */
export async function startTraefik(namespace: string): Promise<AsyncDisposable & { port: number; log(): string }> {
  const port = await freePort();
  const flags = [
    '--global.checkNewVersion=false',
    '--global.sendAnonymousUsage=false',
    `--entryPoints.websecure.address=127.0.0.1:${port}`,
    '--entryPoints.websecure.http.tls=true',
    `--providers.kubernetesIngress.namespaces=${namespace}`,
    '--providers.providersThrottleDuration=100ms',
  ];
  return { ...(await spawnTraefik(flags, kubeconfig())), port };
}
