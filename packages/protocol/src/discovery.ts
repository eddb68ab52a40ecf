/** How a user's tool finds the platform's services and proves who it is. */

export const PLATFORM_NAMESPACE = 'fission';

/** A ConfigMap in the platform's namespace, whose data is `PlatformEndpoints`. */
export const ENDPOINTS_CONFIG_MAP = 'isomer-endpoints';

export interface PlatformEndpoints {
  routerUrl: string;
  routerInternalUrl: string;
  executorUrl: string;
  storageUrl: string;
  /** The keyed-state API; absent without a state store. On a cluster it is the Service `statesvc`, port 8893. */
  stateUrl?: string;
  /** Export and purge; absent in the `static` mode. On a cluster it is the Service `tenant-controller`, port 8894. */
  tenantsUrl?: string;
  /** Usage, invoices and history; absent if billing is off. On a cluster it is the Service `billing-ingest`, port 8895. */
  billingUrl?: string;
  /** Live logs of builds. On a cluster it is the Service `buildermgr`, port 8897. */
  builderUrl?: string;
  /** Runs' histories and actions; absent if workflows are off. On a cluster it is the Service `workflow`, port 8892. */
  workflowUrl?: string;
}

/** A further key of that ConfigMap, unless the console is off. */
export const CONSOLE_URL_KEY = 'consoleUrl';

/** A further key of that ConfigMap on a cluster: the image of this release's Node.js runtime. */
export const NODE_RUNTIME_IMAGE_KEY = 'nodeRuntimeImage';

/** And the keys of its other images for Environments. */
export type PublishedImage = 'nodeBuilderImage' | 'pythonRuntimeImage' | 'pythonBuilderImage';

/**
 * Carries the caller's Kubernetes bearer token to the executor, storage and the router's internal listener, in place
 * of a signature. It is not `Authorization`, which belongs to the function being called.
 */
export const USER_TOKEN_HEADER = 'x-isomer-token';

/** The path of a function on the router's internal listener. */
export function functionPath(namespace: string, name: string): string {
  return namespace === 'default' ? `/fission-function/${name}` : `/fission-function/${namespace}/${name}`;
}

/** Settles whether `shop/pay` there is a function of the namespace `shop`, or a path of the default function `shop`. */
export const FUNCTION_NAMESPACE_HEADER = 'x-isomer-namespace';
