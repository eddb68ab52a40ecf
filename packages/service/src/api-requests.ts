// Apart from the registry, so that the CLI's Kubernetes client does not load prom-client.

/** Like its CPU time they are the process's, whichever of its clients made them. */
const counts = new Map<string, { labels: { method: string; code: string }; value: number }>();

/** Notes a request to Kubernetes. `status` is undefined if there was no answer. */
export function countApiRequest(method: string, status: number | undefined): void {
  const labels = { method, code: String(status ?? '<error>') };
  const key = `${method} ${labels.code}`;
  counts.set(key, { labels, value: (counts.get(key)?.value ?? 0) + 1 });
}

export const apiRequests = () => [...counts.values()];
