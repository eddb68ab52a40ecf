import { createReadStream, createWriteStream } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { connect } from 'node:net';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { sha256File } from '@isomer/archive';
import { signRequest } from '@isomer/hmac-auth';
import {
  type BuildReply,
  type BuildRequest,
  RESULT_PATH,
  type ResultRequest,
  SOURCE_NAME,
  SOURCE_PATH,
} from '@isomer/protocol/builder-pod';
import { describeError, PlatformError } from '@isomer/service';
import { readStart } from '@isomer/service/reply';
import { z } from 'zod';
import type { PodKeys } from './objects.ts';
import { unavailable } from './pod-state.ts';

export interface PodAddress {
  host: string;
  ports: Record<keyof PodKeys, number>;
}

/** A NetworkPolicy, like a node that is down, drops packets without a word. */
const CONNECT_MS = 5000;
/** A quiet build's connection must not look dead to what lies between. */
const KEEP_ALIVE_MS = 30_000;
/** A zip of many small files is larger than they are. */
const ZIP_OVERHEAD_BYTES = 64 * 2 ** 20;

const failureBody = z.object({ code: z.string(), message: z.string() });
const replyBody = z.object({ artifactFilename: z.string(), buildLogs: z.string() });

function parsed<T>(shape: z.ZodType<T>, text: string): T | undefined {
  try {
    return shape.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** Only the start of a reply is read, since a stock builder's holds the whole log. The artifact's name comes first. */
function replyIn(text: string): BuildReply | undefined {
  const artifactFilename = /^\{\s*"artifactFilename":\s*"([\w.-]*)"/.exec(text)?.[1];
  return parsed(replyBody, text) ?? (artifactFilename === undefined ? undefined : { artifactFilename, buildLogs: '' });
}

async function refusalIn(response: IncomingMessage): Promise<PlatformError> {
  const failure = parsed(failureBody, await readStart(response));
  if (response.statusCode !== 422 || !failure)
    return unavailable(`The builder's fetcher answered ${response.statusCode}. ${failure?.message ?? ''}`.trim());
  return new PlatformError(failure.code.endsWith('TOO_LARGE') ? 'BUILD_TOO_LARGE' : 'BUILD_FAILED', failure.message);
}

/** Speaks to the two containers of one builder pod. */
export class PodClient {
  readonly #address: PodAddress;
  readonly #keys: PodKeys;
  readonly #signal: AbortSignal;

  constructor(address: PodAddress, keys: PodKeys, signal: AbortSignal) {
    this.#address = address;
    this.#keys = keys;
    this.#signal = signal;
  }

  async sendSource(file: string, program: string): Promise<void> {
    const bodySha256 = await sha256File(file);
    await this.#ask(
      'fetcher',
      'PUT',
      `${SOURCE_PATH}?${new URLSearchParams({ program })}`,
      { bodySha256, file },
      async (response) => {
        if (response.statusCode !== 204) throw await refusalIn(response);
      },
    );
  }

  /** Resolves once the command has ended, however it did. */
  run(command: readonly string[]): Promise<BuildReply & { succeeded: boolean }> {
    const body = JSON.stringify({ srcPkgFilename: SOURCE_NAME, command: command.join(' ') } satisfies BuildRequest);
    return this.#ask('builder', 'POST', '/', { body }, async (response) => {
      const reply = replyIn(await readStart(response));
      if (response.statusCode === 401) throw unavailable("The builder's pod refused its key.");
      if (reply) return { ...reply, succeeded: response.statusCode === 200 };
      throw new PlatformError('BUILD_FAILED', `The builder answered ${response.statusCode}, and not as a builder.`, {
        hint: "Check that the Environment's builder image has Fission's /builder.",
      });
    });
  }

  async receiveResult(wanted: ResultRequest, toFile: string): Promise<void> {
    await this.#ask('fetcher', 'POST', RESULT_PATH, { body: JSON.stringify(wanted) }, async (response) => {
      if (response.statusCode !== 200) throw await refusalIn(response);
      // Node reads no more than this header says.
      if (!(Number(response.headers['content-length']) <= wanted.maxBytes + ZIP_OVERHEAD_BYTES))
        throw new PlatformError('BUILD_TOO_LARGE', `The result is over the limit of ${wanted.maxBytes / 2 ** 20} MiB.`);
      await pipeline(response, createWriteStream(toFile));
    });
  }

  async #ask<T>(
    container: keyof PodKeys,
    method: string,
    path: string,
    content: { body: string } | { bodySha256: string; file: string },
    read: (response: IncomingMessage) => Promise<T>,
  ): Promise<T> {
    const [host, port] = [this.#address.host, this.#address.ports[container]];
    const headers = signRequest(this.#keys[container], { method, uri: path, ...content });
    const createConnection = () => {
      const socket = connect({ host, port, timeout: CONNECT_MS });
      socket.once('connect', () => socket.setTimeout(0).setKeepAlive(true, KEEP_ALIVE_MS));
      return socket.once('timeout', () => socket.destroy(new Error('it accepts no connection; see NetworkPolicies')));
    };
    const sent = request({ host, method, path, headers, createConnection, signal: this.#signal });
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        sent.on('response', resolve).on('error', reject);
        pipeline('file' in content ? createReadStream(content.file) : Readable.from([content.body]), sent).catch(
          reject,
        );
      });
      return await read(response);
    } catch (error) {
      this.#signal.throwIfAborted();
      if (error instanceof PlatformError) throw error;
      throw unavailable(`No complete answer from container "${container}" of the builder (${describeError(error)}).`);
    } finally {
      sent.destroy();
    }
  }
}
