import { type IncomingMessage, validateHeaderName, validateHeaderValue } from 'node:http';
import { functions } from '@isomer/api';
import { callFunction, escapePath } from '@isomer/platform-client/call';
import { currentCondition } from '@isomer/platform-client/conditions';
import { refusal } from '@isomer/platform-client/durable';
import { poll } from '@isomer/platform-client/poll';
import { readLogs } from '@isomer/platform-client/services';
import { DEDUP_KEY_HEADER, INVOCATION_ID_HEADER } from '@isomer/protocol/function-calls';
import { CALL_ID_HEADER } from '@isomer/protocol/runtime';
import { MAX_TIMER_MS } from '@isomer/service/clock';
import { describeError, errorCode, PlatformError } from '@isomer/service/errors';
import { InvalidArgumentError } from 'commander';
import { command } from '../../framework/command.ts';
import { type Flag, repeated, splitOnce, text, toggle, type Values } from '../../framework/flags.ts';
import { readUserFile } from '../../input/files.ts';
import { inNamespace } from '../../output/wording.ts';
import { type Selection, select } from '../../releases/versions.ts';
import { notReady } from '../../resources/settle.ts';
import { atMostOneOf, duration, methodFlag, usageError } from '../../resources/shared-flags.ts';
import { find } from '../../resources/store.ts';
import type { Target } from '../../target/target.ts';
import { functionFlags } from './inspect.ts';
import { dbtypeFlag, plainText } from './logs.ts';

const MAX_BODY_BYTES = 64 * 1024 * 1024;
const MAX_LOG_LINES = 100;
/** A call's log lines and the function's status may reach the executor a moment after its answer reaches us. */
const AFTERMATH_WAIT_MS = 1500;

const header: Flag<[string, string]> = {
  placeholder: 'name:value',
  short: 'H',
  help: 'a request header',
  parse(given) {
    const [name, rest] = splitOnce(given, ':');
    // Node sends a header's characters as single bytes; this makes them the UTF-8 that the user typed.
    const value = Buffer.from(rest?.trim() ?? '\n').toString('latin1');
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      throw new InvalidArgumentError('Expected "Name: value", on one line.');
    }
    return [name.toLowerCase(), value];
  },
};

const dedupKey: Flag<string> = {
  placeholder: 'key',
  help: 'with --async: while a call with this key has not ended, give its id and queue nothing',
  parse(given) {
    if (!given.trim() || /\p{Cc}/u.test(given)) throw new InvalidArgumentError('Expected some text, on one line.');
    return header.parse(`${DEDUP_KEY_HEADER}:${given}`, undefined)[1];
  },
};

const requestFlags = {
  method: methodFlag('the HTTP method (default: GET)'),
  header: repeated(header),
  body: text('text', 'the request body', { short: 'b' }),
  'body-file': text('file', 'a file to send as the body'),
  query: repeated(text('key=value', 'a query parameter', { short: 'q' })),
  subpath: text('path', 'the path that the function sees (default: /)'),
  timeout: duration("give up after this long (default: the function's own timeout applies)", { short: 't' }),
  async: toggle('queue the call and print its id, for `fn result`'),
  'dedup-key': dedupKey,
};

type RequestValues = Values<typeof requestFlags>;

export function callPath(base: string, { subpath = '', query = [] }: Pick<RequestValues, 'subpath' | 'query'>): string {
  const path = base + escapePath(subpath);
  const parameters = query
    .map((pair) => splitOnce(pair, '='))
    .map(([key, value = '']): [string, string] => [key, value]);
  return parameters.length === 0 ? path : `${path}${path.includes('?') ? '&' : '?'}${new URLSearchParams(parameters)}`;
}

async function call(target: Target, { fn, release }: Selection, flags: RequestValues, signal: AbortSignal | undefined) {
  const file = flags['body-file'];
  const body = file ? await readUserFile(file, MAX_BODY_BYTES) : flags.body ? Buffer.from(flags.body) : undefined;
  const headers = [...(flags.header ?? [])];
  if (flags['dedup-key']) headers.push([DEDUP_KEY_HEADER, flags['dedup-key']]);
  const path = callPath('', flags);
  return callFunction(target, fn, { release, method: flags.method, path, headers, body, isAsync: flags.async, signal });
}

/** The function's status says nothing of its versions. */
async function failureOf(target: Target, selection: Selection) {
  const fn = selection.release ? undefined : await find(target, functions, selection.fn.metadata.name);
  const ready = fn && currentCondition(fn, 'Ready');
  return ready?.status === 'False' ? ready : undefined;
}

async function mentionHistory(target: Target, callId: string): Promise<void> {
  if (!(await target.addressOf('billingUrl').catch(() => undefined))) return;
  target.terminal.progress(`See this call again with \`isomer activation get ${callId}${inNamespace(target)}\`.`);
}

async function explainFailure(target: Target, selection: Selection, response: IncomingMessage): Promise<never> {
  const { name } = selection.fn.metadata;
  const callId = response.headers[CALL_ID_HEADER]?.toString();
  const expectsMore = Number(response.statusCode) >= 500;
  const evidence = await poll(
    async () => {
      const lines = callId ? await Array.fromAsync(readLogs(target, name, { callId, tail: MAX_LOG_LINES })) : [];
      const failure = await failureOf(target, selection);
      return lines.length > 0 || failure ? { lines, failure } : undefined;
    },
    expectsMore ? AFTERMATH_WAIT_MS : 0,
  ).catch((error: unknown) => target.terminal.warn(`The call's log lines are not available. ${describeError(error)}`));
  if (evidence?.lines.length) target.terminal.note(`The call logged:\n${evidence.lines.map(plainText).join('\n')}`);
  if (callId) await mentionHistory(target, callId);
  const source = response.headers['x-fission-component'] ? 'The platform' : `Function "${name}"`;
  const status = `${source} answered ${response.statusCode} ${response.statusMessage}.`;
  const cause = evidence?.failure ? `\n${notReady(`Function "${name}"`, evidence.failure).message}` : '';
  const version = !evidence && selection.version?.metadata.name;
  const hint = version ? `If it cannot start, \`isomer fn logs ${name} --version ${version}\` says why.` : undefined;
  throw new PlatformError('CALL_FAILED', status + cause, { hint });
}

async function reportQueued(target: Target, response: IncomingMessage): Promise<void> {
  const id = response.headers[INVOCATION_ID_HEADER];
  if (Number(response.statusCode) >= 400) throw await refusal('router', response);
  response.destroy();
  if (response.statusCode !== 202 || !id) {
    const hint = 'The router may be older than this command: see `isomer version`.';
    throw new PlatformError('NOT_QUEUED', `The call was not queued: it ran, and answered ${response.statusCode}.`, {
      hint,
    });
  }
  target.terminal.result(String(id));
  target.terminal.progress(`Queued. Get the answer with \`isomer fn result ${id} --wait${inNamespace(target)}\`.`);
}

export const testCommand = command({
  name: 'test',
  summary: 'Call a function, with or without a route, and print its answer',
  details: 'A status of 400 or more exits with 1 and prints what the call logged.',
  examples: [
    'fn test --name hello',
    'fn test hello --version 2',
    `fn test --name api --method POST --subpath /items -H 'Content-Type: application/json' -b '{"a":1}'`,
    'fn test --name resize --async --dedup-key photo-7 --method POST --body-file photo.jpg',
  ],
  flags: { ...functionFlags, ...requestFlags, ...dbtypeFlag },
  async run(session, flags) {
    atMostOneOf(flags, 'body', 'body-file');
    if (flags['dedup-key'] && !flags.async) throw usageError('--dedup-key is for a queued call.', 'Add --async.');
    const { name, timeout } = flags;
    const { terminal } = session;
    const target = await session.target();
    const selection = await select(target, flags);
    const deadline = timeout ? AbortSignal.timeout(Math.min(Math.ceil(timeout), MAX_TIMER_MS)) : undefined;
    let response: IncomingMessage;
    try {
      response = await call(target, selection, flags, deadline);
      if (flags.async) return await reportQueued(target, response);
      terminal.progress(`Request ID: ${response.headers[CALL_ID_HEADER] ?? 'none'}`);
      await terminal.copy(response);
    } catch (cause) {
      if (deadline?.aborted)
        throw new PlatformError('TIMED_OUT', 'The call did not finish within --timeout.', { cause });
      if (errorCode(cause) !== 'ECONNRESET') throw cause;
      const hint = `See \`isomer fn logs --name ${name}\`.`;
      throw new PlatformError('CALL_FAILED', 'The answer broke off before its end.', { hint, cause });
    }
    if (Number(response.statusCode) >= 400) await explainFailure(target, selection, response);
    const failure = await failureOf(target, selection);
    if (failure)
      terminal.warn(`Older code answered, because the newest failed (${failure.reason}): ${failure.message}`);
  },
});
