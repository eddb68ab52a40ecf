import type { OpenBroker } from './driver.ts';

/** By `messageQueueType`. */
const DRIVERS = new Map<string, () => Promise<{ open: OpenBroker }>>([
  ['kafka', () => import('./kafka/index.ts')],
  ['nats-jetstream', () => import('./nats/index.ts')],
  ['redis', () => import('./redis/index.ts')],
  ['redis-streams', async () => ({ open: (await import('./redis/index.ts')).openStreams })],
  ['rabbitmq', () => import('./rabbitmq/index.ts')],
]);

export const DRIVER_TYPES = [...DRIVERS.keys()];
export const BROKER_TYPES = ['statestore', ...DRIVER_TYPES];

/** `type` is one of DRIVER_TYPES. */
export async function loadDriver(type: string): Promise<OpenBroker> {
  const load = DRIVERS.get(type);
  if (!load) throw new Error(`There is no driver for messageQueueType "${type}".`);
  return (await load()).open;
}
