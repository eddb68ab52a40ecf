import { request } from 'node:http';
import { connect } from 'node:net';
import type { Stored } from '@isomer/api';
import type { Pod } from '@isomer/controller/cluster-kinds';
import { signRequest } from '@isomer/hmac-auth';
import {
  CLAIM_PATH,
  type Claim,
  FETCHER_PORT,
  LIVENESS_PATH,
  PROBE_RUNTIME_PATH,
  RELEASE_PATH,
  seal,
} from '@isomer/protocol/fetcher';
import { backoffDelay } from '@isomer/retry-transport';
import { type Clock, describeError } from '@isomer/service';
import { readStart } from '@isomer/service/reply';
import { z } from 'zod';
import { Problem } from '../../problem.ts';
import { identityOf, type Revision, runtimeContainers } from '../../revisions/revision.ts';

/** A fetcher that has just been started does not listen yet. Every request to one can safely be repeated. */
const REDIAL_BACKOFF = { baseMs: 10, capMs: 50 };
const REDIAL_FOR_MS = 30_000;
/** A NetworkPolicy, like a node that is down, drops packets without a word. */
const CONNECT_MS = 2000;
const RELEASE_MS = 2000;
const REACH_MS = 5000;

const failureBody = z.object({
  code: z.enum(['LoadFailed', 'ChecksumMismatch', 'PackageUnavailable', 'RuntimeUnavailable']),
  message: z.string(),
});

interface Reply {
  status: number;
  text: string;
}

function problemIn({ status, text }: Reply): Problem {
  try {
    const { code, message } = failureBody.parse(JSON.parse(text));
    return new Problem(code, message);
  } catch {
    return new Problem('RuntimeUnavailable', `The pod's fetcher answered ${status}: ${text.slice(0, 1000)}`);
  }
}

/** The kubelet has set the Environment's plain values already, with any `$(NAME)` in them expanded. */
function variablesToSend({ template, variables }: Revision): Record<string, string> {
  const declared = runtimeContainers(template.environment).flatMap(({ env }) => env ?? []);
  const isSet = (name: string, value: string) => declared.findLast((each) => each.name === name)?.value === value;
  return Object.fromEntries(Object.entries(variables).filter(([name, value]) => !isSet(name, value)));
}

function claimFor(revision: Revision, ids: Pick<Claim, 'id' | 'podUid'>, key: Uint8Array): Claim {
  const { template, code, files, slots, onceOnly, timeoutSeconds, streaming } = revision;
  const { version, keeparchive = false } = template.environment.spec;
  const isOwnRuntime = template.pod?.isOwnRuntime;
  return {
    ...ids,
    function: identityOf(revision),
    code: { sha256: code.sha256, filename: code.filename, source: code.source },
    entryPoint: revision.entryPoint,
    envVersion: version,
    keepArchive: keeparchive && !code.isImage,
    limits: isOwnRuntime ? { slots, onceOnly, timeoutSeconds, streaming } : undefined,
    sealed: seal(
      { variables: isOwnRuntime ? variablesToSend(revision) : {}, files, grants: revision.grants },
      key,
      ids,
    ),
  };
}

/** Speaks to one pod's fetcher. */
export class FetcherClient {
  readonly #pod: Stored<Pod>;
  readonly #keys: readonly Uint8Array[];
  readonly #clock: Clock;

  constructor(pod: Stored<Pod>, keys: readonly Uint8Array[], clock: Clock) {
    this.#pod = pod;
    this.#keys = keys;
    this.#clock = clock;
  }

  /** False if the pod is not to be had. Throws a Problem if the function cannot load. */
  async claim(id: string, revision: Revision, signal: AbortSignal): Promise<boolean> {
    const ids = { id, podUid: this.#pod.metadata.uid };
    const reply = await this.#ask('POST', CLAIM_PATH, signal, (key) => JSON.stringify(claimFor(revision, ids, key)));
    if (reply.status !== 200 && reply.status !== 409) throw problemIn(reply);
    return reply.status === 200;
  }

  /** Whether the process that loaded the function is still there. Waits for as long as it is busy. */
  async probe(signal: AbortSignal): Promise<boolean> {
    return (await this.#ask('GET', this.#forThisPod(PROBE_RUNTIME_PATH), signal)).status === 204;
  }

  async isReachable(): Promise<boolean> {
    const reply = await this.#ask('GET', LIVENESS_PATH, AbortSignal.timeout(REACH_MS)).catch(() => undefined);
    return reply !== undefined;
  }

  /** A pod that misses this ends when its grace period does. */
  async release(): Promise<void> {
    await this.#ask('POST', this.#forThisPod(RELEASE_PATH), AbortSignal.timeout(RELEASE_MS)).catch(() => {});
  }

  #forThisPod(path: string): string {
    return `${path}?podUid=${this.#pod.metadata.uid}`;
  }

  async #ask(method: string, path: string, signal: AbortSignal, bodyFor?: (key: Uint8Array) => string) {
    let reply: Reply = { status: 401, text: '' };
    for (const key of this.#keys) {
      if (reply.status === 401)
        reply = await this.#redial(() => this.#send(method, path, key, bodyFor?.(key), signal), signal);
    }
    return reply;
  }

  async #redial(send: () => Promise<Reply>, signal: AbortSignal): Promise<Reply> {
    const until = this.#clock.now() + REDIAL_FOR_MS;
    for (let attempt = 1; ; attempt++) {
      try {
        return await send();
      } catch (error) {
        signal.throwIfAborted();
        if (this.#clock.now() >= until) {
          const message = `The fetcher of pod ${this.#pod.metadata.name} cannot be reached (${describeError(error)}). Check that NetworkPolicies let the executor reach its port ${FETCHER_PORT}.`;
          throw new Problem('RuntimeUnavailable', message);
        }
      }
      await this.#clock.sleep(backoffDelay(attempt, REDIAL_BACKOFF), signal);
    }
  }

  #send(method: string, path: string, key: Uint8Array, body: string | undefined, signal: AbortSignal): Promise<Reply> {
    const headers = signRequest(key, { method, uri: path, body, namespace: this.#pod.metadata.namespace });
    const host = this.#pod.status?.podIP;
    return new Promise((resolve, reject) => {
      if (!host) return reject(new Error('it has no address'));
      const createConnection = () => {
        const socket = connect({ host, port: FETCHER_PORT, timeout: CONNECT_MS, noDelay: true });
        socket.once('connect', () => socket.setTimeout(0));
        return socket.once('timeout', () => socket.destroy(new Error('it does not accept connections')));
      };
      request({ host, method, path, headers, signal, createConnection }, (response) => {
        readStart(response).then((text) => resolve({ status: response.statusCode ?? 0, text }), reject);
      })
        .on('error', reject)
        .end(body);
    });
  }
}
