import type { IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import { USER_TOKEN_HEADER } from '@isomer/protocol/discovery';
import {
  type InstanceSummary,
  instancesPath,
  type LogEntry,
  type LogQuery,
  logsPath,
} from '@isomer/protocol/executor-api';
import { PlatformError } from '@isomer/service/errors';
import { readAnswer, ServiceRefusal, send } from './http.ts';
import type { Platform } from './platform.ts';

/** The platform's services are shown only the user's own Kubernetes credentials, never a key of theirs. */
export async function credentials({
  client,
  namespace,
}: Pick<Platform, 'client' | 'namespace'>): Promise<Record<string, string>> {
  const token = await client.bearerToken();
  if (token) return { [USER_TOKEN_HEADER]: token };
  const { certificate } = await client.connection();
  if (certificate) {
    const { proveCertificate } = await import('@isomer/controller/certificate-proof');
    return { [USER_TOKEN_HEADER]: await proveCertificate(certificate, { namespace, now: Date.now() }) };
  }
  throw new PlatformError('NO_TOKEN', 'Your kubeconfig has no token or client certificate to show to Isomer.', {
    hint: 'Use a context that names the API server itself, not `kubectl proxy`, and a user with either.',
  });
}

export async function storageOf(platform: Platform, signal?: AbortSignal) {
  const { createStorageClient } = await import('@isomer/protocol/storage-client');
  const { url, tunnel } = await platform.addressOf('storageUrl');
  const reach = tunnel ? (await import('./tunnel-fetch.ts')).fetchThrough(tunnel) : fetch;
  const fetchAsUser: typeof fetch = async (input, init) => {
    const headers = { ...Object.fromEntries(new Headers(init?.headers)), ...(await credentials(platform)) };
    return reach(input, { ...init, headers, ...(signal && { signal }) });
  };
  return createStorageClient({ url, fetch: fetchAsUser });
}

export const UNACCEPTED_HINT =
  "With a client certificate, this machine's clock must be right to five minutes, and the cluster's own authority must have signed it.";

export function messageIn(answer: string): string {
  try {
    return String(JSON.parse(answer).message ?? answer);
  } catch {
    return answer.slice(0, 500);
  }
}

const EXECUTOR_CODES: Record<number, string> = { 403: 'FORBIDDEN', 404: 'NOT_FOUND' };

async function askExecutor(platform: Platform, path: string, signal?: AbortSignal): Promise<IncomingMessage> {
  const response = await send(await platform.addressOf('executorUrl'), {
    path,
    headers: await credentials(platform),
    signal,
  });
  if (response.statusCode === 200) return response;
  const message = messageIn(await readAnswer(response));
  const code = EXECUTOR_CODES[response.statusCode ?? 0] ?? 'EXECUTOR_REFUSED';
  const hint = response.statusCode === 401 ? UNACCEPTED_HINT : undefined;
  throw new ServiceRefusal(
    code,
    `The executor answered ${response.statusCode}. ${message}`.trim(),
    response.statusCode ?? 0,
    hint,
  );
}

export async function listInstances(platform: Platform, signal?: AbortSignal): Promise<InstanceSummary[]> {
  return JSON.parse(await readAnswer(await askExecutor(platform, instancesPath(platform.namespace), signal)));
}

export async function* readLogs(
  platform: Platform,
  name: string,
  query: LogQuery,
  signal?: AbortSignal,
): AsyncGenerator<LogEntry> {
  const response = await askExecutor(platform, logsPath(platform.namespace, name, query), signal);
  try {
    for await (const line of createInterface({ input: response })) if (line) yield JSON.parse(line);
  } catch (cause) {
    if (signal?.aborted) return;
    throw logsCut(cause);
  } finally {
    response.destroy();
  }
  if (query.follow && !signal?.aborted) throw logsCut();
}

function logsCut(cause?: unknown): PlatformError {
  const hint = 'Check the platform with `isomer check`, then run this again.';
  return new PlatformError('LOGS_CUT', 'The executor ended the log stream.', { hint, cause });
}
