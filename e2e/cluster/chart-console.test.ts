import { expect, test } from '@jest/globals';
import { find, nested, podOf, problemsWith, render, variablesOf } from './support/chart.ts';

test('the console has no token, no master and no role, and its Ingress has TLS', async () => {
  const ingress = { enabled: true, host: 'console.example.com', className: 'traefik', tlsSecret: 'cert' };
  const objects = await render({ console: { ingress }, billing: { enabled: false } });
  expect(podOf(objects, 'console').spec.automountServiceAccountToken).toBe(false);
  const variables = variablesOf(objects, 'console');
  expect(Object.values(variables).flatMap((value) => value.secretKeyRef?.name ?? [])).toEqual(['isomer-console']);
  expect(JSON.stringify(objects.filter(({ kind }) => kind.endsWith('Binding')))).not.toContain('isomer-console');
  expect(variables.CONSOLE_ENDPOINTS).toContain('executorUrl=http://executor.fission.svc.cluster.local');
  expect(variables.CONSOLE_ENDPOINTS).not.toContain('billingUrl');
  expect(variables.CONSOLE_PUBLIC_URL).toBe('https://console.example.com');
  expect(find(objects, 'ConfigMap', 'isomer-endpoints').data.consoleUrl).toBe('https://console.example.com');
  expect(find(objects, 'Ingress', 'isomer-console').spec).toMatchObject({
    ingressClassName: 'traefik',
    tls: [{ hosts: ['console.example.com'], secretName: 'cert' }],
  });
});

test.each([[{ enabled: false }], [null]])('with the values %j there is no console', async (values) => {
  const objects = await render({ console: values });
  expect(objects.filter(({ metadata }) => metadata.name.includes('console'))).toEqual([]);
  expect(find(objects, 'ConfigMap', 'isomer-endpoints').data).not.toHaveProperty('consoleUrl');
});

test.each([
  [{ 'console.ingress.enabled': true }, 'needs console.ingress.host'],
  [{ 'console.publicUrl': 'https://example.com/console' }, 'publicUrl'],
])('%j is refused', async (values, why) => {
  expect(await problemsWith(nested(values))).toContain(why);
});
