import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { stat } from 'node:fs/promises';
import { createServer, type IncomingMessage, type Server } from 'node:http';
import { basename, join } from 'node:path';
import type { Writable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { createNodeVerifier } from '@isomer/hmac-auth';
import {
  type BuildReply,
  type BuildRequest,
  JOIN_OUTPUT_NAME,
  OUTPUT_END,
  OUTPUT_START,
} from '@isomer/protocol/builder-pod';
import { LIVENESS_PATH } from '@isomer/protocol/fetcher';
import { limitConnections } from '@isomer/service/connection-limits';
import { describeError, errorCode } from '@isomer/service/errors';

export interface AgentOptions {
  key: Uint8Array;
  folder: string;
  /** The command's, besides the two of the contract. */
  variables: NodeJS.ProcessEnv;
  log: Writable;
}

const MAX_CONNECTIONS = 16;
const MAX_REQUEST_BYTES = 64 * 1024;
/** Of the reply's copy. The pod's log has all of it. */
const MAX_LOG_CHARACTERS = 1024 * 1024;
/** A process that the command leaves behind may hold its output open for ever. */
const LAST_OUTPUT_MS = 1000;
/** A shell's, for a program that got SIGKILL. */
const KILLED_CODE = 137;

type Answer = BuildReply & { status: number };

const refusal = (status: number, buildLogs: string): Answer => ({ status, artifactFilename: '', buildLogs });

/** Resolves to why the command failed, if it did. */
async function run(
  [program = '', ...args]: string[],
  options: { cwd: string; env: NodeJS.ProcessEnv },
  print: (text: string) => void,
): Promise<string | undefined> {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const streams = [child.stdout, child.stderr];
  for (const stream of streams) stream.setEncoding('utf8').on('data', print);
  const closed = new Promise((resolve) => child.on('close', resolve));
  try {
    const [code, signal] = await once(child, 'exit');
    await Promise.race([closed, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
    if (code === 0) return undefined;
    // With cgroup v1 the kernel kills one process and not the container, so the pod's status says nothing.
    const hint = signal === 'SIGKILL' || code === KILLED_CODE ? ' It probably ran out of memory.' : '';
    return `${program} ended with ${signal ?? `code ${code}`}.${hint}`;
  } catch (error) {
    const isMissing = errorCode(error) === 'ENOENT';
    const why = isMissing ? 'it is not in the image or the source, or its "#!" line is wrong' : describeError(error);
    return `${program} cannot be started: ${why}.`;
  } finally {
    for (const stream of streams) stream.destroy();
  }
}

async function build({ srcPkgFilename, command }: BuildRequest, { folder, variables, log }: AgentOptions) {
  const source = join(folder, basename(srcPkgFilename));
  const cwd = (await stat(source)).isDirectory() ? source : folder;
  const artifactFilename = `${basename(source)}-${randomBytes(3).toString('hex')}`;
  const env = { ...variables, SRC_PKG: source, DEPLOY_PKG: join(folder, artifactFilename) };
  let buildLogs = '';
  let isInLine = false;
  const print = (text: string) => {
    log.write(text);
    isInLine = !text.endsWith('\n');
    if (buildLogs.length < MAX_LOG_CHARACTERS) buildLogs += text;
  };
  log.write(`${OUTPUT_START}\n`);
  const words = (command.trim() || '/build').split(/\s+/);
  // Both outputs are read at once here, and a failure should name the user's own program.
  if (words[0] === join(folder, JOIN_OUTPUT_NAME)) words.shift();
  const failure = await run(words, { cwd, env }, print);
  if (isInLine) print('\n');
  if (failure) print(`${failure}\n`);
  log.write(`${OUTPUT_END}\n`);
  return { status: failure ? 500 : 200, artifactFilename, buildLogs };
}

/** Fission's builder contract, but for `/clean`: a pod serves one build. */
export function createAgent(options: AgentOptions): Server {
  const verify = createNodeVerifier({ keys: () => [{ key: options.key }], maxBodyBytes: MAX_REQUEST_BYTES });

  async function answer(request: IncomingMessage): Promise<Answer> {
    const verified = await verify(request);
    if (!verified.ok) return refusal(verified.status, verified.reason);
    if (request.method !== 'POST' || request.url !== '/') return refusal(404, 'The builder has no such route.');
    return build((await json(verified.body.stream())) as BuildRequest, options);
  }

  const server = createServer(async (request, response) => {
    if (request.url === LIVENESS_PATH) return void response.end();
    const { status, ...reply } = await answer(request).catch((error: unknown) => refusal(400, describeError(error)));
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  });
  limitConnections(server, { maxConnections: MAX_CONNECTIONS });
  return server;
}
