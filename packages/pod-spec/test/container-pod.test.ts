import { app, functionPod, names } from './samples.ts';

const reference = (name, mountPath) => ({ name, namespace: 'team', mountPath });
const mainOf = (...args) => functionPod(...args).spec.containers[0];

test('a container function gets a readiness probe and a pause as long as a call before it stops, and no fetcher', () => {
  const { port, spec } = functionPod({ resources: { limits: { memory: '64Mi' } } });
  expect(port).toBe(8080);
  expect(spec).toMatchObject({ automountServiceAccountToken: false, terminationGracePeriodSeconds: 65 });
  expect(spec.containers).toMatchObject([
    {
      ...app,
      resources: { limits: { memory: '64Mi' } },
      readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1 },
      lifecycle: { preStop: { sleep: { seconds: 60 } } },
    },
  ]);
});

test('its own probe is kept as it is', () => {
  const readinessProbe = { httpGet: { path: '/ready', port: 8080 } };
  expect(mainOf({ podspec: { containers: [{ ...app, readinessProbe }] } }).readinessProbe).toEqual(readinessProbe);
});

test.each([
  [2, { preStop: { sleep: { seconds: 2 } } }],
  [0, undefined],
])("the pause fits an operator's grace period of %i s", (terminationGracePeriodSeconds, lifecycle) => {
  expect(mainOf({}, { operator: { terminationGracePeriodSeconds } }).lifecycle).toEqual(lifecycle);
});

test.each([
  [undefined, 360],
  [1000, 1000],
])('with no real timeout and a grace period of %s, the pause is %i s', (terminationGracePeriodSeconds, seconds) => {
  const podspec = { containers: [app], terminationGracePeriodSeconds };
  expect(mainOf({ podspec }, { graceSeconds: 999_999_999 }).lifecycle).toEqual({ preStop: { sleep: { seconds } } });
});

test('Secrets and ConfigMaps become variables, and files too where they have a mountPath', () => {
  const { spec } = functionPod({
    secrets: [reference('db', 'db'), reference('api')],
    configmaps: [reference('ui', 'a/b')],
  });
  const [{ envFrom, volumeMounts }] = spec.containers;
  expect(envFrom).toEqual([
    { configMapRef: { name: 'ui' } },
    { secretRef: { name: 'db' } },
    { secretRef: { name: 'api' } },
  ]);
  expect(volumeMounts).toMatchObject([
    { mountPath: '/secrets/db', readOnly: true },
    { mountPath: '/configs/a/b', readOnly: true },
  ]);
  expect(spec.volumes).toEqual([
    { name: volumeMounts[0].name, secret: { secretName: 'db' } },
    { name: volumeMounts[1].name, configMap: { name: 'ui' } },
  ]);
});

test("env comes after the podspec's, and envFrom replaces whole objects", () => {
  const envFrom = [{ prefix: 'DB_', secretRef: { name: 'db' } }];
  const podspec = { containers: [{ ...app, env: [{ name: 'A', value: 'pod' }] }] };
  const main = mainOf({ podspec, env: [{ name: 'A', value: 'fn' }], envFrom, secrets: [reference('other')] });
  expect(main).toMatchObject({ env: [{ name: 'A', value: 'fn' }], envFrom });
});

test('calls go to the first TCP port of the container named after the Function, or else of the first', () => {
  const proxy = {
    name: 'proxy',
    image: 'proxy',
    ports: [{ containerPort: 53, protocol: 'UDP' }, { containerPort: 90 }],
  };
  const podspec = { containers: [proxy, app] };
  const named = functionPod({ podspec });
  expect([named.port, names(named.spec.containers)]).toEqual([8080, ['web', 'proxy']]);
  expect(functionPod({ podspec, metadata: { name: 'other' } }).port).toBe(90);
});

test.each([
  [undefined, 'spec.podspec.containers[0].image: is required'],
  [{ containers: [{ ...app, image: '' }] }, 'spec.podspec.containers[0].image: is required'],
  [{ containers: [{ ...app, ports: [] }] }, 'spec.podspec.containers[0].ports: needs a TCP port'],
  [{ containers: [{ ...app, ports: [{ containerPort: 0 }] }] }, 'spec.podspec.containers[0].ports[0].containerPort'],
])('the podspec %j is refused', (podspec, message) => {
  expect(() => functionPod({ podspec })).toThrow(`Function "web" cannot have a pod. ${message}`);
});
