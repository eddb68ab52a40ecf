// Finding one call, and what it logged.

import { unlessNotFound } from '@isomer/controller';
import { ACTIVATIONS_PATH, type Activation, type ActivationLogs } from '@isomer/protocol/billing-api';
import { startOfCall } from '@isomer/protocol/call-id';
import { errorCode } from '@isomer/service/errors';
import type { BillingQuestion } from './billing.ts';
import type { Platform } from './platform.ts';
import { poll } from './poll.ts';
import { readLogs } from './services.ts';

export interface HistoryReader {
  target: Platform;
  ask<T>(question: BillingQuestion): Promise<T>;
}

/** A record takes about a second to arrive, and a failed call's lines a little longer. */
const ARRIVAL_MS = 5000;
/** An id tells when its call began, and a call that began this long ago may have only just ended. */
const RECENT_MS = 15 * 60_000;
/** A line reaches the executor a moment after its call's answer has left. */
const LIVE_ARRIVAL_MS = 1500;

export async function findCall(reader: HistoryReader, id: string, onWait?: () => void): Promise<Activation> {
  const isRecent = Math.abs(Date.now() - startOfCall(id)) < RECENT_MS;
  let refusal: unknown;
  function keepLooking(error: unknown): undefined {
    if (errorCode(error) !== 'NOT_FOUND') throw error;
    if (isRecent && !refusal) onWait?.();
    refusal = error;
    return undefined;
  }
  const look = () => reader.ask<Activation>({ path: `${ACTIVATIONS_PATH}/${id}` }).catch(keepLooking);
  const call = await poll(look, isRecent ? ARRIVAL_MS : 0);
  if (call) return call;
  throw refusal;
}

async function liveLines({ target }: HistoryReader, call: Activation): Promise<ActivationLogs | undefined> {
  const entries = readLogs({ ...target, namespace: call.namespace }, call.function, { callId: call.id });
  // The executor forgets a function that was deleted.
  const found = (await Array.fromAsync(entries).catch(unlessNotFound)) ?? [];
  const lines = found.map(({ time, stream, text }) => ({ time, stream, text }));
  return found[0] && { instance: found[0].instance, lines, omitted: 0 };
}

/** The lines that billing keeps of a failed call, or else those that the executor still has. */
export async function findLines(reader: HistoryReader, call: Activation): Promise<ActivationLogs | undefined> {
  const hasFailed = call.outcome === 'failed';
  const stored = () =>
    reader.ask<ActivationLogs>({ path: `${ACTIVATIONS_PATH}/${call.id}/logs` }).catch(unlessNotFound);
  const patience = hasFailed ? ARRIVAL_MS : LIVE_ARRIVAL_MS;
  const sinceEnd = Date.now() - (startOfCall(call.id) + call.waitMs + call.runMs);
  const look = async () => (hasFailed ? await stored() : undefined) ?? liveLines(reader, call);
  const logs = await poll(look, Math.min(patience, patience - sinceEnd));
  return logs && logs.lines.length + logs.omitted > 0 ? logs : undefined;
}

export function whyNoLines({ outcome, version, trigger, error }: Activation): string {
  if (trigger === 'gateway') return "The call is known only from the gateway's log, which has none of its lines.";
  if (!version && error) return `The call has no lines, because no instance ran it (${error.reason}).`;
  if (outcome === 'running') return 'The call is running, and has logged nothing yet.';
  if (outcome === 'failed') return 'The call logged nothing, or its lines are older than billing keeps them.';
  return "The call logged nothing, or the executor no longer has its lines. Only a failed call's are stored.";
}
