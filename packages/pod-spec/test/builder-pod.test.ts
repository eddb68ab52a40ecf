import { expect, test } from '@jest/globals';
import { builderPod } from '../src/index.ts';
import { environment, names, policy, sandbox } from './samples.ts';

const MIB = 2 ** 20;

function podFor(builder = {}, { operator, ...options } = {}) {
  return builderPod({
    policy: { ...policy, ...operator },
    environment: environment({ spec: { builder: { image: 'ghcr.io/fission/node-builder', ...builder } } }),
    labels: { owner: 'buildermgr' },
    diskBytes: 100 * MIB,
    ...options,
  }).spec;
}

test("it follows Fission's contract, and holds no token and no key but each container's own", () => {
  const pod = podFor({ container: { env: [{ name: 'FISSION_BUILDER_KEY', value: '' }] } });
  const [builder, fetcher] = pod.containers;
  expect(builder).toMatchObject({
    name: 'builder',
    command: ['/builder', '/packages'],
    ports: [{ containerPort: 8001 }],
  });
  const keyOf = (name, key) => [{ name, valueFrom: { secretKeyRef: { name: 'fission-internal-auth-builder', key } } }];
  expect(builder.env).toEqual(keyOf('FISSION_BUILDER_KEY', 'builderKey'));
  expect(fetcher.env).toEqual(keyOf('FISSION_FETCHER_KEY', 'fetcherKey'));
  expect([pod.automountServiceAccountToken, names(builder.volumeMounts)]).toEqual([false, ['packages']]);
});

test('a tenant cannot raise the limit of the disk', () => {
  const pod = podFor({ container: { resources: { limits: { 'ephemeral-storage': '1Ti' } } } });
  expect(pod.containers[0].resources.limits['ephemeral-storage']).toBe('100Mi');
  expect(pod.volumes).toContainEqual({ name: 'packages', emptyDir: { sizeLimit: '100Mi' } });
});

test.each([
  ['builderPodSpec', { builderPodSpec: sandbox, runtimePodSpec: { runtimeClassName: 'other' } }],
  ['runtimePodSpec, for want of its own', { runtimePodSpec: sandbox }],
])('it is confined by %s', (_, operator) => {
  const pod = podFor({ podspec: { runtimeClassName: 'runc' } }, { operator });
  expect(pod).toMatchObject(sandbox);
  expect(pod.containers[0].env).toContainEqual({ name: 'HOME', value: '/tmp' });
});

test('our images run without root or capabilities, and a stock one as it was made', () => {
  const securityOf = (image) => podFor({ image }).containers[0].securityContext;
  expect(securityOf('example.com/isomer-python-builder:1')).toMatchObject({ runAsNonRoot: true });
  expect(securityOf('ghcr.io/fission/python-builder').runAsNonRoot).toBeUndefined();
});

test.each([
  [{ container: { securityContext: { privileged: true } } }, 'spec.builder.container.securityContext.privileged'],
  [{ podspec: { volumes: [{ name: 'packages', emptyDir: {} }] } }, 'a name that the platform uses'],
  [{ container: { volumeMounts: [{ name: 'fetcher-state', mountPath: '/x' }] } }, 'not in the podspec'],
  [{ container: { envFrom: [{ secretRef: { name: 'fission-internal-auth-builder' } }] } }, 'reserved'],
  [{ podspec: { containers: [{ name: 'second', image: 'miner' }] } }, '512Mi in all'],
])('%j is refused', (builder, reason) => {
  expect(() => podFor(builder, { defaultMemoryBytes: 256 * MIB, maxMemoryBytes: 256 * MIB })).toThrow(reason);
});
