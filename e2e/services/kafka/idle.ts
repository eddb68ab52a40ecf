// Bundled by kafka.test.ts. Prints how many timers fire while a subscription and a producer have nothing to do.
import { createHook } from 'node:async_hooks';
import { lookup } from 'node:dns/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { silentLogger, systemClock } from '@isomer/service';
import { connectionOf } from '../../../apps/mq-trigger/src/brokers/connection.ts';
import { open } from '../../../apps/mq-trigger/src/brokers/kafka/index.ts';

const { settings, binding, idleMs } = JSON.parse(process.argv[2] ?? '');
const timers = new Set<number>();
let fired = 0;
createHook({
  init: (id, type) => void ((type === 'Timeout' || type === 'Immediate') && timers.add(id)),
  before: (id) => void (timers.has(id) && fired++),
}).enable();

const connection = connectionOf([settings], (host) => lookup(host, { all: true }));
const broker = open(connection, { log: silentLogger, clock: systemClock });
if ('reason' in broker) throw new Error(broker.message);
const [stop, handled] = [new AbortController(), Promise.withResolvers<void>()];
const subscriber = { handle: async () => handled.resolve(), report() {} };
const reading = broker.subscribe(binding, subscriber, { stopping: stop.signal, cut: stop.signal });
await broker.publish('shop', binding.topic, { payload: Buffer.from('a') });
await handled.promise;
const before = fired;
await sleep(idleMs);
process.stdout.write(String(fired - before));
// The process must now end by itself: no socket or timer is left.
stop.abort();
await reading;
await broker.close();
