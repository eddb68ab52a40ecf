// What is billed is what ran, once. docs/metering.md states the exceptions.
import type { Activation } from '@isomer/protocol/billing-api';
import type { Finding } from '../../bench/report.ts';
import type { Evidence, Injected, Ran } from '../evidence.ts';
import { isFunction, ROUTER } from '../schedule.ts';
import { count, none, overlaps, repeated } from './finding.ts';

/** A killed router loses the records of its last second, and of a write under way. */
const UNRECORDED_MS = 2000;
/** Totals are rounded for display. */
const GB_SECONDS_TOLERANCE = 0.001;

const touchesFunction = ({ target, peer = '' }: Injected) => isFunction(target) || isFunction(peer);
const isRouterKill = ({ kind, target }: Injected) => kind === 'kill' && target === ROUTER;

/** A call's id is a UUID of version 7. */
const arrivalOf = (callId: string) => Number.parseInt(callId.replace('-', '').slice(0, 12), 16);

function diedWithRouter(call: Ran, faults: Injected[]): boolean {
  return faults.filter(isRouterKill).some((kill) => {
    // A call stays open after it has run if its answer is held up.
    const holds = faults.filter(
      (fault) =>
        touchesFunction(fault) && fault.startedAt <= kill.endedAt && kill.startedAt - UNRECORDED_MS <= fault.endedAt,
    );
    const since = Math.min(kill.startedAt, ...holds.map(({ startedAt }) => startedAt)) - UNRECORDED_MS;
    return arrivalOf(call.callId) <= kill.endedAt && call.at >= since;
  });
}

const brokeOffIn = (faults: Injected[], { startedAt, waitMs, runMs, status }: Activation) =>
  status !== 200 &&
  faults.some((fault) => overlaps(fault, Date.parse(startedAt), Date.parse(startedAt) + waitMs + runMs));

const describe = ({ id, status, error }: Activation) => `${id} (${status} ${error?.reason ?? ''})`;

function wrongTotals({ activations, usage }: Evidence['books']): string[] {
  const billed = Map.groupBy(
    activations.filter((call) => call.billed),
    (call) => call.function,
  );
  const names = new Set([...billed.keys(), ...usage.map((row) => row.function)]);
  return [...names].flatMap((name) => {
    const calls = billed.get(name) ?? [];
    const gbSeconds = calls.reduce((sum, { runMs, memoryMb }) => sum + (runMs / 1000) * (memoryMb / 1024), 0);
    const row = usage.find((one) => one.function === name) ?? { calls: 0, gbSeconds: 0 };
    if (row.calls === calls.length && Math.abs(row.gbSeconds - gbSeconds) <= GB_SECONDS_TOLERANCE) return [];
    return `${name} has ${row.calls} calls and ${row.gbSeconds} GB-s for ${calls.length} and ${gbSeconds.toFixed(3)}`;
  });
}

export function judgeBilling({ ran, faults, books }: Pick<Evidence, 'ran' | 'faults' | 'books'>): Finding[] {
  const records = new Map(books.activations.map((call) => [call.id, call]));
  const billed = books.activations.filter((call) => call.billed);
  const ranIds = new Set(ran.map(({ callId }) => callId));

  const unconfirmed = billed.filter(({ id }) => !ranIds.has(id));
  const crashes = faults.filter(touchesFunction);
  const overbilled = unconfirmed.filter((call) => !brokeOffIn(crashes, call));

  const unrecorded = ran.filter(({ callId }) => !records.has(callId));
  const lost = unrecorded.filter((call) => !diedWithRouter(call, faults));

  const waived = books.activations.filter((call) => !call.billed && ranIds.has(call.id));
  const givenAway = waived.filter((call) => !brokeOffIn(faults, call));

  const twice = [books.activations.map(({ id }) => id), ran.map(({ callId }) => callId)].flatMap(repeated);
  const kills = faults.filter(isRouterKill).length;
  return [
    none('Calls recorded twice', twice, books.activations.length),
    none("Functions whose totals are not their calls' sum", wrongTotals(books), books.usage.length),
    none(
      'Billed calls that did not run',
      overbilled.map(describe),
      billed.length,
      ` (${count(unconfirmed.length - overbilled.length)} broke off with their pod or its link)`,
    ),
    none(
      'Calls that ran and have no record',
      lost.map(({ callId }) => callId),
      ran.length,
      ` (${count(unrecorded.length - lost.length)} within the bound of ${kills} killed ${kills === 1 ? 'router' : 'routers'})`,
    ),
    none(
      'Calls that ran and are recorded as free',
      givenAway.map(describe),
      ran.length,
      ` (${count(waived.length - givenAway.length)} that the platform cut off)`,
    ),
  ];
}
