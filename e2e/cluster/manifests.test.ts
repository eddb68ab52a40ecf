// Manifests written for Fission, applied as they are. The cluster holds a runtime under the image name that they use.
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { eventually } from '../support/patience.ts';
import { call } from '../support/traffic.ts';
import { isStaying } from '../support/workloads.ts';
import { CHECKOUT, get, kubectl, routerUrl } from './support/index.ts';

jest.setTimeout(240_000);

const FILES = ['examples/manifests/hello.yaml', 'e2e/cluster/manifests/greeter.yaml'].map(
  (file) => `--filename=${CHECKOUT}${file}`,
);
const FUNCTIONS = ['hello-manifest', 'greeter-poolmgr', 'greeter-newdeploy'];
const inDefault = (...args) => kubectl('--namespace=default', ...args);
const namesOf = async (kinds, selector) =>
  (await get(kinds, '--namespace=default', '--selector', selector)).items
    .filter(isStaying)
    .map(({ metadata }) => metadata.name);
let router;

/** Its first answer. Only the wait for the route to reach the router is allowed for. */
const answerOf = (name) =>
  eventually(async () => {
    const reply = await call(`${router}/${name}`);
    expect(reply.status).not.toBe(404);
    return reply;
  });

beforeAll(async () => {
  router = await routerUrl();
  await kubectl('apply', ...FILES);
  const objects = FUNCTIONS.flatMap((name) => [`function/${name}`, `httptrigger/${name}`]);
  await inDefault('wait', '--for=condition=Ready', '--timeout=120s', ...objects);
});
afterAll(() => kubectl('delete', '--ignore-not-found', ...FILES));

test('the example answers, and kubectl lists it as ready', async () => {
  expect(await answerOf('hello-manifest')).toMatchObject({ status: 200, text: 'Hello, world!\n' });
  expect(await inDefault('get', 'functions')).toMatch(/^hello-manifest .*True/m);
});

test.each(['poolmgr', 'newdeploy'])("a %s function is answered by a pod that has Fission's labels", async (type) => {
  const { text } = await answerOf(`greeter-${type}`);
  expect(text).toMatch(/^Hello from /);
  const selector = `functionName=greeter-${type},functionNamespace=default,environmentName=greeter,executorType=${type}`;
  await eventually(async () => expect(await namesOf('pods', selector)).toEqual([text.split(' ').at(-1)]));
});

test('the platform has changed no spec, so applying them again changes none', async () => {
  const generations = async () => (await get(...FILES)).items.map(({ metadata }) => metadata.generation ?? 1);
  await kubectl('apply', ...FILES);
  expect(new Set(await generations())).toEqual(new Set([1]));
});

test('deleting them leaves no route, pod or other object', async () => {
  await kubectl('delete', ...FILES);
  const kinds = 'pods,deployments,services,horizontalpodautoscalers,endpointslices';
  for (const selector of [`functionName in (${FUNCTIONS})`, 'environmentName in (nodejs,greeter)']) {
    await eventually(async () => expect(await namesOf(kinds, selector)).toEqual([]));
  }
  for (const name of FUNCTIONS) expect((await call(`${router}/${name}`)).status).toBe(404);
});
