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
import { readAnswer, send } from './http.ts';
import type { Target } from './target.ts';

/** The user's own Kubernetes token is the only credential that the CLI ever sends to the platform's services. */
export async function credentials({ client }: Target): Promise<Record<string, string>> {
  const token = await client.bearerToken();
  if (token) return { [USER_TOKEN_HEADER]: token };
  throw new PlatformError('NO_TOKEN', "Your kubeconfig has no bearer token, which Isomer's services need.", {
    hint: 'Use a context whose user has a token, such as one from `kubectl create token`.',
  });
}

export async function storageOf(target: Target) {
  const { createStorageClient } = await import('@isomer/protocol/storage');
  const added = await credentials(target);
  const fetchAsUser: typeof fetch = (input, init) => {
    const headers = { ...Object.fromEntries(new Headers(init?.headers)), ...added };
    return fetch(input, { ...init, headers });
  };
  return createStorageClient({ url: await target.urlOf('storageUrl'), fetch: fetchAsUser });
}

function messageIn(answer: string): string {
  try {
    return String(JSON.parse(answer).message ?? answer);
  } catch {
    return answer.slice(0, 500);
  }
}

async function askExecutor(target: Target, path: string, signal?: AbortSignal): Promise<IncomingMessage> {
  const response = await send(await target.urlOf('executorUrl'), { path, headers: await credentials(target), signal });
  if (response.statusCode === 200) return response;
  const message = messageIn(await readAnswer(response));
  throw new PlatformError('EXECUTOR_REFUSED', `The executor answered ${response.statusCode}. ${message}`.trim());
}

export async function listInstances(target: Target): Promise<InstanceSummary[]> {
  return JSON.parse(await readAnswer(await askExecutor(target, instancesPath(target.namespace))));
}

export async function* readLogs(
  target: Target,
  name: string,
  query: LogQuery,
  signal?: AbortSignal,
): AsyncGenerator<LogEntry> {
  const response = await askExecutor(target, logsPath(target.namespace, name, query), signal);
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
  const hint = 'Check the platform with `isomer status`, then run this again.';
  return new PlatformError('LOGS_CUT', 'The executor ended the log stream.', { hint, cause });
}
