import { connect, WatchCache } from '@isomer/controller';
import { type Pod, pods } from '@isomer/controller/cluster-kinds';
import { createLogger } from '@isomer/service';
import {
  hostAddress,
  imageOf,
  kubeconfig,
  PLATFORM_NAMESPACE,
  serviceUrl,
  TestNamespace,
} from '../cluster/support/index.ts';
import { ExecutorClient } from './executor-client.ts';
import type { Target } from './target.ts';

const ROUTER_PORT = 8888;
const METRICS_PORT = 8080;

const isServing = ({ metadata, status }: Pod) =>
  !metadata.deletionTimestamp && status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');

export async function clusterTarget(topic: string): Promise<Target> {
  const namespace = new TestNamespace(topic);
  const [client, executorUrl, token] = await Promise.all([
    connect({ kubeconfig: kubeconfig(), namespace: namespace.name }),
    serviceUrl('executor'),
    namespace.create().then(() => namespace.tokenThatMay(['get'])),
  ]);
  const closing = new AbortController();
  const services = new WatchCache(client, pods, {
    namespace: PLATFORM_NAMESPACE,
    log: createLogger({ level: 'silent' }),
  });
  await services.start(closing.signal);
  const urlsOf = (service: string, port: number) =>
    [...services.values()]
      .filter((pod) => pod.metadata.labels?.svc === service && isServing(pod))
      .map(({ status }) => `http://${status?.podIP}:${port}`);

  const target: Target = {
    client,
    executor: new ExecutorClient(executorUrl, async () => token),
    image: imageOf('node-env'),
    testHost: hostAddress(),
    get routers() {
      return urlsOf('router', ROUTER_PORT);
    },
    cliVariables: { KUBECONFIG: kubeconfig(), ISOMER_TARGET: 'cluster' },
    async metrics() {
      const urls = [...urlsOf('router', METRICS_PORT), ...urlsOf('executor', METRICS_PORT)];
      return (await Promise.all(urls.map(async (url) => (await fetch(`${url}/metrics`)).text()))).join('\n');
    },
    idOf: ({ name }) => name,
    async living(ids) {
      const found = await client.list(pods, { namespace: namespace.name, metadataOnly: true });
      return ids.filter((id) => found.some(({ metadata }) => metadata.name === id));
    },
    kill: async (name) => void (await client.delete(pods, { name }, { gracePeriodSeconds: 0 })),
    async restartReleaseController() {
      const own = [...services.values()].filter(({ metadata }) => metadata.labels?.svc === 'release-controller');
      if (own.length === 0) throw new Error('The release controller has no pod.');
      for (const { metadata } of own) await client.delete(pods, metadata, { gracePeriodSeconds: 0 });
    },
    async [Symbol.asyncDispose]() {
      closing.abort();
      await Promise.all([client.close(), namespace.delete()]);
    },
  };
  if (target.routers.length >= 2) return target;
  await target[Symbol.asyncDispose]();
  throw new Error(`The scenarios need two routers, and ${target.routers.length} are ready.`);
}
