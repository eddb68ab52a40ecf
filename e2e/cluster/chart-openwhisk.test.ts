import { expect, test } from '@jest/globals';
import { find, problemsWith, render, variablesOf } from './support/chart.ts';

test('the OpenWhisk service gets its port everywhere, and is bound in each tenant', async () => {
  const objects = await render({ openwhisk: { enabled: true, port: 9000 } });
  expect(variablesOf(objects, 'openwhisk')).toMatchObject({
    OPENWHISK_PORT: '9000',
    OPENWHISK_API_HOST: 'http://openwhisk.fission.svc.cluster.local:9000',
  });
  expect(find(objects, 'Service', 'openwhisk').spec.ports).toMatchObject([{ port: 9000 }]);
  expect(find(objects, 'ConfigMap', 'isomer-endpoints').data.openwhiskUrl).toBe('http://openwhisk.fission:9000');
  expect(find(objects, 'NetworkPolicy', 'isomer-openwhisk').spec.ingress.at(-1)).toEqual({ ports: [{ port: 9000 }] });
  expect(variablesOf(objects, 'tenant-controller').TENANT_BOUND_SERVICES).toContain('openwhisk');
});

test.each([[{}], [{ openwhisk: null }]])('with %j there is no OpenWhisk service', async (values) => {
  expect((await render(values)).filter(({ metadata }) => metadata.name.includes('openwhisk'))).toEqual([]);
});

test.each([
  [{ 'statestore.enabled': false }, 'openwhisk.enabled needs the state store'],
  [{ 'openwhisk.port': 8080 }, 'openwhisk.port must differ'],
  [{ 'openwhisk.image': null }, '--reset-then-reuse-values'],
])('%j is refused', async (values, why) => {
  expect(await problemsWith({ 'openwhisk.enabled': true, ...values })).toContain(why);
});
