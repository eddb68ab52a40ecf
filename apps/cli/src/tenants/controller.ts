// The tenant controller's API, asked with the user's own credentials.
import type { IncomingMessage } from 'node:http';
import { parseAnswer } from '@isomer/platform-client/durable';
import { type Exchange, readAnswer, send } from '@isomer/platform-client/http';
import { credentials, UNACCEPTED_HINT } from '@isomer/platform-client/services';
import { exportPath, type PurgeResult, purgePath, type TenantFailure } from '@isomer/protocol/tenant-api';
import { errorCode, PlatformError } from '@isomer/service/errors';
import type { Target } from '../target/target.ts';

/** In a certificate's proof. */
const WHOLE_CLUSTER = '';
/** It says nothing while it erases. */
const PURGE_IDLE_MS = 10 * 60_000;

/** The relay words its refusals as `message`. */
function failureIn(answer: string): Partial<TenantFailure & { message: string }> {
  try {
    return JSON.parse(answer) ?? {};
  } catch {
    return { error: answer.slice(0, 500).trim() };
  }
}

/** A refusal has the controller's code, in capitals. */
async function ask(target: Target, exchange: Exchange, namespace = WHOLE_CLUSTER): Promise<IncomingMessage> {
  const address = await target.addressOf('tenantsUrl');
  const response = await send(address, { ...exchange, headers: await credentials({ ...target, namespace }) });
  const { statusCode } = response;
  if (statusCode === 200) return response;
  const { code = 'refused', message, error = message } = failureIn(await readAnswer(response));
  throw new PlatformError(String(code).toUpperCase(), error || `The tenant controller answered ${statusCode}.`, {
    hint: statusCode === 401 ? UNACCEPTED_HINT : undefined,
  });
}

export function requestExport(target: Target): Promise<IncomingMessage> {
  const exchange = { path: exportPath(target.namespace) };
  return ask(target, exchange).catch(async (error: unknown) => {
    if (errorCode(error) !== 'FORBIDDEN' || (await target.client.bearerToken())) throw error;
    // A developer's certificate has rights only in the namespace.
    return ask(target, exchange, target.namespace);
  });
}

export async function requestPurge(target: Target): Promise<PurgeResult> {
  const response = await ask(target, { method: 'POST', path: purgePath(target.namespace), idleMs: PURGE_IDLE_MS });
  return parseAnswer(Buffer.from(await readAnswer(response)));
}
