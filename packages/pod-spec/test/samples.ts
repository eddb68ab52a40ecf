import { containerPod, runtimePod } from '../src/index.ts';

export const policy = { fetcher: { image: 'isomer-fetcher:1' }, storageUrl: 'http://storagesvc.fission' };
export const labels = { executorType: 'poolmgr', managed: 'true' };
export const app = { name: 'web', image: 'web:1', ports: [{ containerPort: 8080 }] };

export const sandbox = {
  runtimeClassName: 'kata-fc',
  nodeSelector: { pool: 'invoke' },
  tolerations: [{ key: 'sandbox', operator: 'Exists' }],
  securityContext: { runAsNonRoot: true, runAsUser: 10001, runAsGroup: 10001 },
};

export function environment({ metadata, spec, ...runtime } = {}) {
  return {
    metadata: { name: 'node', namespace: 'team', ...metadata },
    spec: { version: 3, runtime: { image: 'ghcr.io/fission/node-env', ...runtime }, ...spec },
  };
}

export function containerFunction({ metadata, ...spec } = {}) {
  return {
    metadata: { name: 'web', namespace: 'team', ...metadata },
    spec: {
      environment: { namespace: '' },
      package: {},
      InvokeStrategy: { ExecutionStrategy: { ExecutorType: 'container', MaxScale: 1 } },
      podspec: { containers: [app] },
      ...spec,
    },
  };
}

export function poolPod(overrides, { operator, ...options } = {}) {
  const common = { policy: { ...policy, runtimePodSpec: operator }, mode: 'pool', labels, graceSeconds: 90 };
  return runtimePod({ ...common, environment: environment(overrides), ...options });
}

export function functionPod(overrides, { operator, ...options } = {}) {
  const common = { policy: { ...policy, runtimePodSpec: operator }, labels, graceSeconds: 60 };
  return containerPod({ ...common, fn: containerFunction(overrides), ...options });
}

const withApp = ({ containers: [first, ...rest] = [], ...pod }) => ({
  ...pod,
  containers: [{ ...app, ...first, name: app.name, ports: [...app.ports, ...(first?.ports ?? [])] }, ...rest],
});

/** Each way in which a tenant's podspec reaches a pod. Its first container, if it has no name, is the main one. */
export const routes = {
  "an Environment's podspec": (podspec, options) => poolPod({ podspec }, options),
  "a Function's podspec": (podSpec, options) => poolPod({}, { ...options, mode: 'dedicated', podSpec }),
  'a container function': (podspec, options) => functionPod({ podspec: withApp(podspec) }, options),
};

export const names = (items) => items.map(({ name }) => name);
