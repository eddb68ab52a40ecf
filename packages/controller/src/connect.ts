import { KubeClient } from './client.ts';

export interface ConnectOptions {
  /** A path. By default the files in KUBECONFIG, then ~/.kube/config, then the pod's ServiceAccount. */
  kubeconfig?: string | undefined;
  context?: string | undefined;
  /** The default namespace, in place of the context's. */
  namespace?: string | undefined;
  /** Where KUBECONFIG and HOME are read from. */
  variables?: Readonly<Record<string, string | undefined>> | undefined;
  /** The deadline of each request, with its retries. 30 s by default. */
  timeoutMs?: number | undefined;
}

/** A client for the cluster that kubectl would use. It sends nothing until its first call. */
export async function connect(options: ConnectOptions = {}): Promise<KubeClient> {
  // Both pull in @kubernetes/client-node, which takes most of a second to load.
  const [{ selectContext }, { endpointOf }] = await Promise.all([
    import('./kubeconfig.ts'),
    import('./credentials.ts'),
  ]);
  const selected = await selectContext({ ...options, variables: options.variables ?? process.env });
  const contextName = selected.context.name;
  const namespace = options.namespace ?? selected.context.namespace;
  return new KubeClient(await endpointOf(selected), { contextName, namespace, timeoutMs: options.timeoutMs });
}
