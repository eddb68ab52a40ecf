import { setTimeout as delay } from 'node:timers/promises';
import type { KubeClient } from '@isomer/controller';
import { pods } from '@isomer/controller/cluster-kinds';
import { describeError } from '@isomer/service/errors';
import { startApiServer, stopApiServer } from '../cluster/support/network.ts';
import { hostAddress } from '../cluster/support/target.ts';
import type { Injected } from './evidence.ts';
import { cutLink, type End, podProcesses, prepareFilter, signal, thawAndReconnect } from './node.ts';
import type { Parties } from './parties.ts';
import { persist } from './persist.ts';
import { API, clockOf, type Fault, KAFKA, nameOf, type Party } from './schedule.ts';

const API_PORT = 6443;
/** A fault waits so long for a target that an earlier one has taken away. */
const TARGET_WAIT_MS = 120_000;

interface Surroundings {
  client: KubeClient;
  parties: Parties;
  kafkaPort: number;
  interrupted: AbortSignal;
}

type Undo = () => Promise<number | undefined> | undefined;

export async function undoAllFaults(): Promise<void> {
  try {
    await thawAndReconnect();
  } finally {
    await startApiServer();
  }
}

function endOf(party: Party, { parties, kafkaPort }: Surroundings): End {
  if (party === API || party === KAFKA)
    return { addresses: [hostAddress()], port: party === API ? API_PORT : kafkaPort };
  const addresses = parties.addressesOf(party);
  if (addresses.length === 0) throw new Error(`${party} has no address.`);
  return { addresses };
}

/** Throws, having done nothing, if the target is not there. */
async function make(fault: Fault, around: Surroundings): Promise<Undo | undefined> {
  const { kind, target, peer = '', replica, atMs } = fault;
  if (kind === 'cut') return cutLink(endOf(target, around), endOf(peer, around), `${nameOf(fault)} at ${atMs}`);
  if (target === API) {
    await stopApiServer();
    return () => startApiServer().then(() => undefined);
  }
  const running = Map.groupBy(podProcesses(), ({ podUid }) => podUid);
  const candidates = around.parties.podsOf(target).filter(({ metadata }) => running.has(metadata.uid ?? ''));
  const pod = candidates[replica % candidates.length];
  if (!pod) throw new Error(`${target} has no running pod.`);
  const processes = running.get(pod.metadata.uid ?? '') ?? [];
  if (kind === 'restart') await around.client.delete(pods, pod.metadata);
  else if (kind === 'pause') {
    signal(processes, 'SIGSTOP');
    return () => void signal(processes, 'SIGCONT');
  } else
    signal(
      processes.filter(({ isFirst }) => kind === 'kill' || !isFirst),
      'SIGKILL',
    );
  return undefined;
}

async function inject(fault: Fault, began: number, around: Surroundings): Promise<Injected> {
  const { interrupted, parties } = around;
  const injected: Injected = { ...fault, startedAt: Date.now(), endedAt: 0 };
  try {
    const undo = await persist({ limitMs: TARGET_WAIT_MS, signal: interrupted }, async () => {
      await parties.refresh().catch(() => {});
      interrupted.throwIfAborted();
      injected.startedAt = Date.now();
      return make(fault, around);
    });
    console.log(`${clockOf(injected.startedAt - began)}  ${nameOf(fault)}`);
    if (undo) {
      await delay(fault.forMs, undefined, { signal: interrupted }).catch(() => {});
      const dropped = await undo();
      if (dropped !== undefined) injected.droppedPackets = dropped;
    }
  } catch (error) {
    injected.error = describeError(error);
  }
  return { ...injected, endedAt: Date.now() };
}

/** Resolves once each is undone. Faults overlap, but those of one pod or link take turns. */
export async function injectFaults(faults: Fault[], around: Surroundings): Promise<Injected[]> {
  await prepareFilter();
  const began = Date.now();
  const latest = new Map<string, Promise<unknown>>();
  const all = faults.map((fault) => {
    const turn = `${fault.target} ${fault.peer}`;
    const due = delay(fault.atMs, undefined, { signal: around.interrupted }).catch(() => {});
    const injected = Promise.all([due, latest.get(turn)]).then(() => inject(fault, began, around));
    latest.set(turn, injected);
    return injected;
  });
  return Promise.all(all);
}
