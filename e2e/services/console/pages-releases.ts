import { canaryConfigs, functionAliases, httpTriggers } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { publish } from '@isomer/releases';
import { eventually } from '@isomer/service/testing';
import { beforeAll, expect, test } from '@jest/globals';
import { addFunction, updateCode } from '../../support/resources.ts';
import { call, callAtOnce, distinct } from '../../support/traffic.ts';
import type { ConsoleRig } from './browser.ts';
import { confirm, press, refusalOf, rowsOf, seen } from './pages-support.ts';

const namespace = 'rollout';
const saying = (word: string) => `module.exports = async () => ({ status: 200, body: '${word}' });`;

export function releaseCases(rig: ConsoleRig) {
  let client: KubeClient;
  const url = () => `${rig.platform.url}/${namespace}/shop`;
  const allAnswer = (text: string) =>
    eventually(async () => expect(distinct(await callAtOnce(url(), 12))).toEqual([text]));
  const prod = { namespace, name: 'prod' };

  beforeAll(async () => {
    client = await rig.namespace(namespace);
    const shop = { namespace, name: 'shop' };
    await addFunction(client, 'shop', saying('one'), { requestsPerPod: 20 });
    await publish(client, shop);
    await updateCode(client, 'shop', saying('two'));
    await publish(client, shop);
    await client.create(functionAliases, { metadata: prod, spec: { functionName: 'shop', version: 'shop-v1' } });
    await client.patch(httpTriggers, shop, { spec: { functionref: { alias: 'prod' } } });
    await allAnswer('one');
  });

  test('a canary is watched as calls come, and rolled back', async () => {
    const page = await rig.open(`/ns/${namespace}/releases`);
    const sides = { trigger: 'shop', oldfunction: 'shop-v1', newfunction: 'shop-v2' };
    await client.create(canaryConfigs, {
      metadata: { namespace, name: 'trial' },
      spec: { ...sides, weightincrement: 30, duration: '10m', failurethreshold: 10 },
    });
    await seen(page, 'shop-v2 30%');
    await eventually(async () => expect((await call(url())).text).toBe('two'));
    await seen(page, /^[1-9]\d* of at least 20$/);
    await rig.audit('canary');

    await press(page, 'Roll back the canary trial');
    await confirm(page, 'Roll back');
    await allAnswer('one');
    await rowsOf(page, 'Ended canaries').getByText('Aborted').waitFor();
  });

  test('an alias that a spec directory owns is rolled back only once it is taken out of its care', async () => {
    const metadata = { annotations: { 'fission-uid': 'specs' } };
    await client.patch(functionAliases, prod, { metadata, spec: { version: 'shop-v2' } });
    await allAnswer('two');
    const page = await rig.open(`/ns/${namespace}/releases?function=shop`);
    await press(page, 'Roll back the alias prod');
    expect(await page.getByLabel('Send all calls to').inputValue()).toBe('shop-v1');
    expect(await refusalOf(page, 'Roll back')).toContain('spec directory');

    await page.getByLabel("Take it out of the directory's care").check();
    await confirm(page, 'Roll back');
    await allAnswer('one');
  });
}
