import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { DEFAULT_LIMITS } from '@isomer/archive';
import { signRequest } from '@isomer/hmac-auth';
import { describeError } from '@isomer/service/errors';
import { readStart } from '@isomer/service/reply';
import { fs, http } from './builtins.ts';
import { Failure } from './failure.ts';
import { explanationIn } from './reply.ts';
import type { Settings } from './settings.ts';

/** Not taken from the storage protocol's module, which loads a schema library. */
const ARCHIVE_PATH = '/v1/archive';
const SILENCE_MS = 30_000;
/** About 13 s in all, which outlasts a restart of storage. */
const RETRY_PAUSES_MS = [50, 150, 400, 800, 1600, 2000, 2000, 3000, 3000];

type Storage = Pick<Settings, 'storageUrl' | 'storageKeys' | 'namespace'>;

/** A failure that another try may not have. */
class Interrupted extends Error {}

/** Streams an archive to `file`, and returns its SHA-256. */
export async function download(storage: Storage, id: string, file: string, pauses = RETRY_PAUSES_MS): Promise<string> {
  const url = new URL(`${storage.storageUrl}${ARCHIVE_PATH}?${new URLSearchParams({ id })}`);
  for (let attempt = 0; ; attempt++) {
    try {
      return await save(await open(url, storage), file);
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      if (attempt < pauses.length) await sleep(pauses[attempt]);
      else {
        const fix = "Check that storage is running, and that the function's namespace may reach it.";
        const message = `No complete answer from storage at ${storage.storageUrl} (${error.message}). ${fix}`;
        throw new Failure('PackageUnavailable', message);
      }
    }
  }
}

/** During a rotation, storage may know only the old key. */
async function open(url: URL, { storageKeys, namespace }: Storage): Promise<IncomingMessage> {
  for (const key of storageKeys) {
    const response = await get(url, signRequest(key, { method: 'GET', uri: url.pathname + url.search, namespace }));
    const { statusCode: status = 0 } = response;
    if (status === 200) return response;
    const { message, text } = explanationIn(await readStart(response).catch(() => ''));
    if (status >= 500 || status === 429) throw new Interrupted(message ?? `status ${status}`);
    if (status !== 401)
      throw new Failure('PackageUnavailable', message ?? `Storage answered ${status}. ${text}`.trim());
  }
  const fix = 'Check that storage and the executor have the same master secret.';
  throw new Failure('PackageUnavailable', `Storage refused the key of namespace "${namespace}". ${fix}`);
}

function get(url: URL, headers: Record<string, string>): Promise<IncomingMessage> {
  const client = url.protocol === 'https:' ? process.getBuiltinModule('node:https') : http;
  return new Promise((resolve, reject) => {
    const request = client.get(url, { headers, agent: false, timeout: SILENCE_MS }, resolve);
    request.on('timeout', () => request.destroy(new Error(`silent for ${SILENCE_MS / 1000} s`)));
    request.on('error', (error) => reject(new Interrupted(describeError(error))));
  });
}

async function save(response: IncomingMessage, file: string): Promise<string> {
  const digest = createHash('sha256');
  async function* measured() {
    let size = 0;
    try {
      for await (const chunk of response) {
        size += chunk.length;
        if (size > DEFAULT_LIMITS.maxBytes) break;
        digest.update(chunk);
        yield chunk;
      }
    } catch (error) {
      throw new Interrupted(describeError(error));
    }
    if (size <= DEFAULT_LIMITS.maxBytes) return;
    throw new Failure('PackageUnavailable', `The archive is over the limit of ${DEFAULT_LIMITS.maxBytes} bytes.`);
  }
  try {
    await fs.promises.writeFile(file, measured());
    return digest.digest('hex');
  } finally {
    response.destroy();
  }
}
