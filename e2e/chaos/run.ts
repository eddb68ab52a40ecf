import { setTimeout as delay } from 'node:timers/promises';
import { gather, heal } from './aftermath.ts';
import type { Evidence, MemorySample } from './evidence.ts';
import { injectFaults, undoAllFaults } from './faults.ts';
import { sampleMemory } from './memory.ts';
import type { Rig } from './rig.ts';
import type { Schedule } from './schedule.ts';
import { TIMERS } from './workload.ts';

/** Traffic and faults, then healing. However it ends, no fault is left. */
export async function runChaos(rig: Rig, services: string[], schedule: Schedule): Promise<Evidence> {
  const { client, parties, kafka, traffic, ledger, interrupted } = rig;
  const { trafficMs } = schedule;
  const restartsBefore = new Map(services.flatMap((service) => [...parties.restartsOf(service)]));
  const memory: MemorySample[] = [];
  const kafkaPort = Number(kafka.server.brokers.sasl.split(':')[1]);
  const from = Date.now();
  const ending = new AbortController();
  const flowing = traffic.flow(ending.signal);

  async function underFaults() {
    using _ = sampleMemory(parties, memory);
    try {
      const [faults] = await Promise.all([
        injectFaults(schedule.faults, { client, parties, kafkaPort, interrupted }),
        delay(trafficMs, undefined, { signal: interrupted }).catch(() => {}),
      ]);
      return faults;
    } finally {
      ending.abort();
      await undoAllFaults();
    }
  }
  const faults = await underFaults();
  interrupted.throwIfAborted();

  const timers = TIMERS.map((timer) => ({ ...timer, from, to: Date.now() }));
  console.log('\nEvery fault is undone. Waiting for the platform to heal.');
  const healing = await heal(rig, timers, flowing);
  const found = await gather(rig, faults);
  await parties.refresh();
  const restartsOf = (service: string) =>
    [...parties.restartsOf(service)].reduce((sum, [uid, times]) => sum + times - (restartsBefore.get(uid) ?? 0), 0);
  const restarts = Object.fromEntries(services.map((service) => [service, restartsOf(service)]));
  return { trafficMs, sent: ledger.sent, faults, timers, restarts, memory, healing, ...found };
}
