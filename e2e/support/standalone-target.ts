import { dirname } from 'node:path';
import { namespaces } from '@isomer/api';
import { connect } from '@isomer/controller';
import { Platform } from './platform.ts';
import type { Target } from './target.ts';
import { isAlive } from './traffic.ts';

/** Variables of the platform's own, which no function may see. */
const variables = { FISSION_INTERNAL_AUTH_SECRET: 'the-master', AWS_SECRET_ACCESS_KEY: 'the-users-own' };

export async function standaloneTarget(namespace: string): Promise<Target> {
  const first = await Platform.start({ variables });
  let platform = first;
  const { kubeconfig } = platform.record;
  const client = await connect({ kubeconfig, namespace });
  await client.create(namespaces, { metadata: { name: namespace } });
  return {
    client,
    get executor() {
      return platform.executor;
    },
    image: 'ghcr.io/fission/node-env',
    testHost: '127.0.0.1',
    get routers() {
      return [platform.url];
    },
    cliVariables: { ISOMER_HOME: dirname(kubeconfig) },
    metrics: () => platform.metrics(),
    idOf: ({ pid }) => String(pid),
    living: async (ids) => ids.filter((id) => isAlive(Number(id))),
    kill: async (id) => void process.kill(Number(id), 'SIGKILL'),
    async restartReleaseController() {
      await platform.signal('SIGKILL');
      await platform.client.close();
      platform = await Platform.start({ home: dirname(kubeconfig), variables });
    },
    async [Symbol.asyncDispose]() {
      await client.close();
      // The first owns the data directory.
      for (const each of new Set([platform, first])) await each[Symbol.asyncDispose]();
    },
  };
}
