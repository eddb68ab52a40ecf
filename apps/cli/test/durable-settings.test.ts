import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { desiredFunction, desiredRoute } from '../src/deploy/objects.ts';
import { runtimes } from '../src/deploy/runtimes.ts';
import { credentialWarning } from '../src/resources/queue-triggers.ts';
import { dry, folderWith } from './support.ts';

const create = `fn create --name a --env node --code ${join(folderWith({ 'a.js': 'code' }), 'a.js')}`;
const SYNC_ONLY = { 'isomer.dev/sync-only': 'true' };

test.each([
  ['--state', { state: {} }],
  [
    '--state-keyspace carts --state-max-keys 5 --state-max-value-bytes 9 --state-ttl 90',
    { state: { keyspace: 'carts', maxKeys: 5, maxValueBytes: 9, defaultTTL: '90s' } },
  ],
  ['--state-sticky-name X-User', { state: { sticky: { source: 'header', name: 'X-User' } } }],
  [
    '--state-sticky-name u --state-sticky-source queryparam',
    { state: { sticky: { source: 'queryparam', name: 'u' } } },
  ],
  [
    '--async-retry-max-attempts 2 --async-max-age 1h30m --async-on-success b --async-on-failure-topic t',
    {
      invocation: {
        retry: { maxAttempts: 2 },
        maxAge: '1h30m',
        onSuccess: { function: { type: 'name', name: 'b' } },
        onFailure: { topic: { messageQueueType: 'statestore', topic: 't' } },
      },
    },
  ],
  ['--state=false --async-on-success= --async-max-age 0', {}],
])('fn create %s', async (flags, expected) => {
  const { state, invocation } = (await dry(`${create} ${flags}`)).Function.spec;
  expect({ state, invocation }).toEqual(expected);
});

const trigger = 'mqt create --name t --function a --topic in';

test.each([
  [`${create} --state=false --state-ttl 1m`, 'does not go with'],
  [`${create} --state-sticky-source header`, 'Give --state-sticky-name'],
  [`${create} --state-keyspace Carts`, 'spec.state.keyspace'],
  [`${create} --async-on-failure b --async-on-failure-topic t`, 'do not go together'],
  [`${create} --async-max-age 200h`, '7 days'],
  ['route create --function a --url /a --invocation-mode later', 'sync, async'],
  [`${trigger} --resptopic in`, 'feed itself'],
  [`${trigger} --errortopic in`, 'feed itself'],
  [`${trigger} --mqtype statestore --mqtkind keda`, 'Leave --mqtkind out'],
  [`${trigger} --mqtype statestore --resptopic a/b`, 'spec.respTopic'],
  [`${trigger} --mqtype redis`, '--metadata address='],
  [`${trigger} --mqtype rabbitmq --metadata host=`, '--metadata host='],
  [`${trigger} --minreplicacount 3 --maxreplicacount 2`, 'above --maxreplicacount'],
  [`${trigger} --mqtype pigeon`, 'spec.messageQueueType'],
])('refusal %#', async (line, message) => {
  await expect(dry(line)).rejects.toThrow(message);
});

test('routes and container functions take the flags of asynchronous calls', async () => {
  const route = async (flags) => (await dry(`route create --function a --url /a ${flags}`)).HTTPTrigger;
  expect((await route('--invocation-mode async')).spec.invocationMode).toBe('async');
  expect((await route('--invocation-mode=')).spec).not.toHaveProperty('invocationMode');
  expect((await route('--sync-only')).metadata.annotations).toEqual(SYNC_ONLY);
  expect((await dry('fn run-container --name a --image i --sync-only --async-max-age 1m')).Function).toMatchObject({
    metadata: { annotations: SYNC_ONLY },
    spec: { invocation: { maxAge: '1m' } },
  });
});

test("a trigger has Fission's defaults, but the built-in topics need no --mqtkind", async () => {
  const specOf = async (flags) => (await dry(`${trigger} ${flags}`)).MessageQueueTrigger.spec;
  expect(await specOf('--metadata a=b=c')).toEqual({
    functionref: { type: 'name', name: 'a' },
    messageQueueType: 'kafka',
    mqtkind: 'keda',
    topic: 'in',
    maxRetries: 0,
    contentType: 'application/json',
    pollingInterval: 30,
    cooldownPeriod: 300,
    minReplicaCount: 0,
    maxReplicaCount: 100,
    metadata: { a: 'b=c' },
  });
  expect(await specOf('--mqtype statestore')).toMatchObject({ mqtkind: 'fission' });
  const shared = '--mqtype NATS-JetStream --mqtkind fission --resptopic a.> --metadata nats_server=n';
  expect(await specOf(shared)).toMatchObject({ messageQueueType: 'nats-jetstream', respTopic: 'a.>' });
});

test('a credential among the settings is pointed out, without its value', () => {
  const settings = Object.entries({ Password: 'pw1', host: 'amqp://u:pw2@h', address: 'redis://h:1', token: '' });
  expect(credentialWarning(settings)).toMatch(/^Whoever may list triggers can read "Password" and "host"\. /);
  expect(credentialWarning(settings.slice(2))).toBeUndefined();
});

const deployment = (flags = {}) => ({
  name: 'a',
  namespace: 'default',
  runtime: runtimes[0],
  environment: 'node',
  code: { sha256: 'a', filename: 'a.js' },
  flags,
});

test('a redeploy keeps these settings, changes only those it names, and can undo each', () => {
  const first = desiredFunction(
    deployment({ 'state-ttl': '1h', 'state-sticky-name': 'u', 'async-on-success': 'b', 'sync-only': true }),
  );
  first.spec.invocation.retry = { backoffBase: '5s' };
  const after = (flags) => desiredFunction(deployment(flags), structuredClone(first));
  expect(after({})).toEqual(first);
  expect(after({ state: true })).toEqual(first);

  const { spec } = after({ 'state-sticky-name': '', 'async-retry-max-attempts': 1, 'async-on-success-topic': 't' });
  expect(spec.state).toEqual({ defaultTTL: '1h' });
  expect(spec.invocation).toEqual({
    retry: { backoffBase: '5s', maxAttempts: 1 },
    onSuccess: { topic: { messageQueueType: 'statestore', topic: 't' } },
  });
  const undone = after({ state: false, 'async-on-success': '', 'sync-only': false });
  expect([undone.spec.state, undone.spec.invocation]).toEqual([undefined, { retry: { backoffBase: '5s' } }]);
  expect(first.metadata.annotations).toMatchObject(SYNC_ONLY);
  expect(undone.metadata.annotations).not.toMatchObject(SYNC_ONLY);

  const route = desiredRoute(deployment({ 'invocation-mode': 'async' }));
  expect(desiredRoute(deployment(), route).spec.invocationMode).toBe('async');
  expect(desiredRoute(deployment({ 'invocation-mode': 'sync' }), route).spec).not.toHaveProperty('invocationMode');
});
