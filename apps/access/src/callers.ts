// Every connection comes from loopback, and the relay has no rights of its own. So a caller is known only by its token.
import { hash } from 'node:crypto';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import { instancesPath } from '@isomer/protocol/executor-api';

/** The namespace that a request's head is proven to come from, if any. It never rejects. */
export type Identify = (head: string, signal: AbortSignal) => Promise<string | undefined>;

const TOKEN_LINE = new RegExp(`\\r\\n${USER_TOKEN_HEADER}:[ \\t]*([!-~]+)`, 'i');
const SERVICE_ACCOUNT = /^system:serviceaccount:([a-z0-9-]{1,63}):/;
const ASK_MS = 2000;
const MAX_REMEMBERED = 10_000;

function claimedNamespace(token: string): string | undefined {
  try {
    const { sub } = JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
    return SERVICE_ACCOUNT.exec(sub)?.[1];
  } catch {
    return undefined;
  }
}

/**
 * Believes a ServiceAccount's token once the executor has let it read the namespace that it names, or made-up tokens
 * would each get a share. That grants nothing: the services still judge every request.
 */
export function identifyBy(executor: URL): Identify {
  const proven = new Set<string>();
  return async (head, signal) => {
    const token = TOKEN_LINE.exec(head)?.[1];
    const namespace = token && claimedNamespace(token);
    if (!token || !namespace) return undefined;
    const digest = hash('sha256', token);
    if (proven.has(digest)) return namespace;
    const response = await fetch(new URL(instancesPath(namespace), executor), {
      method: 'HEAD',
      headers: { [USER_TOKEN_HEADER]: token },
      signal: AbortSignal.any([signal, AbortSignal.timeout(ASK_MS)]),
    }).catch(() => undefined);
    if (!response?.ok) return undefined;
    if (proven.size >= MAX_REMEMBERED) proven.clear();
    proven.add(digest);
    return namespace;
  };
}
