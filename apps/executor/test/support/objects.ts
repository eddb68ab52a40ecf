export const OWN = 'registry.example/isomer-node-env:1';
export const STOCK = 'registry.example/node-env:1';
export const UID = '0f8fad5b-d9cb-469f-a165-70867728950e';
export const policy = { fetcher: { image: 'fetcher:1' }, storageUrl: 'http://storage' };

export const environment = (image = OWN, spec = {}, name = 'node') => ({
  metadata: { name, namespace: 'shop', uid: 'environment-uid' },
  spec: { version: 3, runtime: { image }, ...spec },
});

export const fn = (spec = {}, strategy = {}, name = 'cart', namespace = 'shop') => ({
  metadata: { name, namespace, uid: UID },
  spec: {
    environment: { name: 'node', namespace },
    package: { packageref: { name: 'cart', namespace } },
    InvokeStrategy: { ExecutionStrategy: { ExecutorType: 'poolmgr', ...strategy } },
    ...spec,
  },
});
