import { connect } from '@isomer/controller';
import { TestNamespace } from '../cluster/support/namespace.ts';
import { routerUrl, serviceUrl } from '../cluster/support/network.ts';
import { hostAddress, kubeconfig } from '../cluster/support/target.ts';
import { startKafkaFixture } from '../services/kafka/fixture.ts';
import { Inquiry } from './inquiry.ts';
import { openLedger } from './ledger.ts';
import { Parties } from './parties.ts';
import { insist, persist } from './persist.ts';
import { Traffic } from './traffic.ts';
import { addTriggers, deployFunctions, FUNCTIONS, PARTITIONS, TIMERS } from './workload.ts';

const SET_UP_MS = 120_000;

export type Rig = Awaited<ReturnType<typeof setUp>>;

/** A namespace with the workload in it, and a Kafka. Resolves once every part has worked. All of it goes with `stack`. */
export async function setUp(stack: AsyncDisposableStack, interrupted: AbortSignal) {
  const namespace = new TestNamespace('chaos');
  const starting = startKafkaFixture({ host: hostAddress() });
  // Its failure is heard below.
  starting.catch(() => {});
  stack.defer(() => starting.then((kafka) => kafka[Symbol.asyncDispose]()).catch(() => {}));
  const ledger = stack.use(await openLedger());
  const client = stack.adopt(await connect({ kubeconfig: kubeconfig(), namespace: namespace.name }), (one) =>
    one.close(),
  );
  stack.defer(() => namespace.delete());
  await namespace.create();
  const [token, publicUrl, router, billing, executor] = await Promise.all([
    namespace.tokenThatMay(['get', 'update']),
    routerUrl(),
    serviceUrl('router-internal'),
    serviceUrl('billing-ingest'),
    serviceUrl('executor'),
    deployFunctions(client, ledger),
  ]);
  const kafka = await starting;
  const topic = await kafka.topic({ partitions: PARTITIONS });
  await addTriggers(client, topic);

  const ending = stack.adopt(new AbortController(), (controller) => controller.abort());
  const abandoned = AbortSignal.any([interrupted, ending.signal]);
  const traffic = new Traffic({ client, routerUrl: publicUrl, kafka, topic: topic.topic, ledger, abandoned });
  const parties = new Parties(client);
  const soon = (attempt: () => unknown) => persist({ limitMs: SET_UP_MS, signal: interrupted }, attempt);
  await Promise.all([traffic.send('kafka'), ...FUNCTIONS.map((name) => soon(() => traffic.probe(name)))]);
  for (const expected of ['kafka', ...TIMERS.map(({ name }) => `tick:${name}`)])
    await soon(() =>
      insist(
        ledger.ran.some(({ stream }) => stream === expected),
        `Before any fault, no call came for ${expected}.`,
      ),
    );
  await parties.refresh();
  const inquiry = new Inquiry(client, token, { router, billing, executor });
  return { namespace, client, ledger, kafka, topic, traffic, parties, inquiry, interrupted, abandoned };
}
