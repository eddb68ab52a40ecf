import { Readable } from 'node:stream';
import { askRouter } from '@isomer/platform-client/durable';
import { poll } from '@isomer/platform-client/poll';
import { ASYNC_QUEUE, type InvocationStatus } from '@isomer/protocol/async-calls';
import { RESULT_PATH } from '@isomer/protocol/function-calls';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { InvalidArgumentError } from 'commander';
import { command } from '../../framework/command.ts';
import { type Flag, required, toggle } from '../../framework/flags.ts';
import { outputFlag, serialize } from '../../output/formats.ts';
import { counted, inNamespace } from '../../output/wording.ts';
import { duration } from '../../resources/shared-flags.ts';
import type { Target } from '../../target/target.ts';

const DEFAULT_WAIT_MS = 60_000;
/** A call outlives a restart of the router or the store, so a wait does too. But standalone comes back on other ports. */
const PASSING_TROUBLE = { cluster: ['UNAVAILABLE', 'UNREACHABLE', 'NO_ANSWER'], standalone: ['UNAVAILABLE'] };

export const idFlag: Flag<string> = {
  placeholder: 'id',
  help: "the call's invocation id",
  positional: true,
  parse(value) {
    if (/^\S+$/.test(value.trim())) return value.trim();
    throw new InvalidArgumentError('Expected one id, as `isomer fn test --async` or `isomer fn dlq list` prints it.');
  },
};

/** A double click selects an id without its queue. */
export function fullId(id: string, queue = ASYNC_QUEUE): string {
  return id.includes('/') ? id : `${queue}/${id}`;
}

const hasEnded = ({ status }: InvocationStatus) => status === 'succeeded' || status === 'failed';

/** How the call stands once it has ended, or when the time is up. */
async function awaitCall(target: Target, id: string, limitMs: number): Promise<InvocationStatus> {
  let latest: InvocationStatus | undefined;
  let trouble: unknown;
  await poll(async () => {
    try {
      latest = await askRouter<InvocationStatus>(target, { path: RESULT_PATH, query: { id } });
    } catch (error) {
      if (!PASSING_TROUBLE[target.kind].includes(errorCode(error) ?? '')) throw error;
      [latest, trouble] = [undefined, error];
    }
    return latest && hasEnded(latest) ? latest : undefined;
  }, limitMs);
  if (latest) return latest;
  throw trouble;
}

function summaryOf({ function: name, status, attempts, reason, response }: InvocationStatus): string {
  const tries = counted(attempts, 'attempt');
  const standing = {
    queued: attempts > 0 ? `is queued again after ${tries}` : 'is queued',
    running: `is running, in attempt ${attempts}`,
    succeeded: `succeeded after ${tries}`,
    failed: `failed after ${tries}${reason ? ` (${reason})` : ''}`,
  }[status];
  const silence = `It gave no answer${response?.error ? `: ${response.error}` : ''}`.replace(/\.?$/, '.');
  const answer = response?.statusCode ? `It answered ${response.statusCode}.` : silence;
  return `The call of "${name}" ${standing}.${response ? ` ${answer}` : ''}`;
}

async function printBody({ terminal }: Target, { response }: InvocationStatus): Promise<void> {
  const body = Buffer.from(response?.body ?? '', 'base64');
  await terminal.copy(Readable.from([body]));
  if (response?.truncated) terminal.warn(`Only the first ${body.length} bytes of the answer were kept.`);
  if (response?.contentEncoding) terminal.warn(`The answer is encoded with ${response.contentEncoding}.`);
}

function failure(target: Target, call: InvocationStatus): PlatformError {
  const [where, callId] = [inNamespace(target), call.response?.callId];
  const logs = `isomer fn logs --name ${call.function}${callId ? ` --request-id ${callId}` : ''}${where}`;
  const redrive = `isomer fn dlq redrive ${call.invocationId}${where}`;
  return new PlatformError(
    'ASYNC_CALL_FAILED',
    `${summaryOf(call)}\nSee why with \`${logs}\`, and run it again with \`${redrive}\`.`,
  );
}

export const resultCommand = command({
  name: 'result',
  summary: 'Say how an asynchronous call stands, and print its answer',
  details: 'It exits with 0 if the call succeeded, 2 if it failed, 3 if it has not ended, and 1 if it cannot tell.',
  examples: ['fn result asyncinv/0f3a… --wait', 'fn result --id 0f3a… -o json'],
  flags: {
    id: required(idFlag),
    wait: toggle('wait until the call has ended', { short: 'w' }),
    timeout: duration('wait, for at most this long (default with --wait: 60s)', { short: 't' }),
    ...outputFlag,
  },
  async run(session, { id, wait, timeout, output }) {
    const target = await session.target();
    const limitMs = wait === false ? 0 : (timeout ?? (wait ? DEFAULT_WAIT_MS : 0));
    const call = await awaitCall(target, fullId(id), limitMs);
    if (call.status === 'succeeded') target.terminal.progress(summaryOf(call));
    if (output === 'json' || output === 'yaml') target.terminal.write(await serialize(call, output));
    else if (hasEnded(call)) await printBody(target, call);
    if (call.status === 'failed') throw failure(target, call);
    if (hasEnded(call)) return;
    const hint =
      limitMs > 0 ? `Waited ${limitMs / 1000} s; --timeout sets how long.` : 'Add --wait to wait for its end.';
    throw new PlatformError('ASYNC_CALL_PENDING', summaryOf(call), { hint });
  },
});
