import { functionAliases, httpTriggers } from '@isomer/api';
import { publish } from '@isomer/releases';
import { Platform } from '../support/platform.ts';
import { addEnvironment, addFunction, updateCode } from '../support/resources.ts';
import { call, failed, underLoad } from '../support/traffic.ts';
import { median } from './measure.ts';
import type { Plan } from './plan.ts';
import { type Finding, noErrors, under } from './report.ts';

const CLIENTS = 10;
const TARGET_MS = 1000;
const GIVE_UP_MS = 10_000;

const saying = (text: string) => `module.exports = async () => ({ status: 200, body: '${text}' });`;

/** From sending the alias's change to the first reply of the version that it names, while other calls go on. */
export async function rollback({ coldStarts: rounds }: Plan): Promise<Finding[]> {
  await using platform = await Platform.start();
  const { client } = platform;
  const [ref, url] = [{ namespace: 'default', name: 'hello' }, `${platform.url}/hello`];
  await addEnvironment(client);
  await addFunction(client, ref.name, saying('hello-v1'), { requestsPerPod: 100 });
  await publish(client, ref);
  await updateCode(client, ref.name, saying('hello-v2'));
  await publish(client, ref);
  await client.create(functionAliases, { metadata: ref, spec: { functionName: ref.name, version: 'hello-v1' } });
  await client.patch(httpTriggers, ref, { spec: { functionref: { alias: ref.name } } });

  async function moveTo(version: string): Promise<number> {
    const began = performance.now();
    await client.patch(functionAliases, ref, { spec: { version } });
    while ((await call(url)).text !== version) {
      if (performance.now() - began > GIVE_UP_MS) throw new Error(`The alias did not move to ${version}.`);
    }
    return performance.now() - began;
  }
  await moveTo('hello-v1');
  const { result: times, replies } = await underLoad(url, CLIENTS, async () => {
    const taken: number[] = [];
    while (taken.length < rounds) taken.push(await moveTo('hello-v2').then(() => moveTo('hello-v1')));
    return taken;
  });
  return [
    under(`Median of ${rounds} rollbacks under load`, median(times), TARGET_MS),
    under('Slowest rollback', Math.max(...times), TARGET_MS),
    noErrors('Calls that failed during rollbacks', failed(replies).length, ` of ${replies.length}`),
  ];
}
