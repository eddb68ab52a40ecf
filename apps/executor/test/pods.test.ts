import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { recordOn } from '../src/drivers/pods/marks.ts';
import { extraPod, poolDeployment, poolName, workloadName, workloadObjects } from '../src/drivers/pods/objects.ts';
import { PodLog, readStamped } from '../src/drivers/pods/pod-log.ts';
import { causeOfEnd, commonObstacle, isStranded, obstacleOf } from '../src/drivers/pods/pod-state.ts';
import { PodTemplates } from '../src/drivers/pods/templates.ts';
import { planPools } from '../src/pool-plan.ts';
import { termsOf, withId } from '../src/revisions/revision.ts';
import { environment, fn, OWN, policy, STOCK } from './support/objects.ts';

const templates = new PodTemplates(policy, 'salt');

const keyOf = (env, use, variables = {}) => templates.forCode(env, use && { fn: use, variables }).key;
const withVariable = fn({ env: [{ name: 'COLOUR', value: 'red' }] });

test('a function shares its Environment’s pool unless its pods must differ', () => {
  const [own, stock] = [environment(OWN), environment(STOCK)];
  expect(keyOf(own, fn())).toBe(keyOf(own));
  expect(keyOf(stock, fn())).toBe(keyOf(stock));
  expect(keyOf(own, withVariable, { COLOUR: 'red' })).toBe(keyOf(own));
  expect(keyOf(stock, withVariable, { COLOUR: 'red' })).not.toBe(keyOf(stock));
  expect(keyOf(own, fn({ resources: { limits: { memory: '64Mi' } } }))).not.toBe(keyOf(own));
});

test('a stock runtime gets a new pool when a Secret behind a variable changes, and the value is not in the pod', () => {
  const reads = fn({ env: [{ name: 'KEY', valueFrom: { secretKeyRef: { name: 'db', key: 'key' } } }] });
  const [before, after] = ['swordfish', 'marlin'].map((KEY) =>
    templates.forCode(environment(STOCK), { fn: reads, variables: { KEY } }),
  );
  expect(poolName(before)).not.toBe(poolName(after));
  expect(JSON.stringify(poolDeployment(before, 1))).not.toContain('swordfish');
});

test.each([OWN, STOCK])(
  'an Environment of %s that reads a Secret has one full pool, made anew when a key goes',
  (image) => {
    const container = { name: 'node', envFrom: [{ secretRef: { name: 'db' } }] };
    const reading = environment(image, { poolsize: 3, runtime: { image, container } });
    const [before, after] = [{ USER: 'u', PASSWORD: 'p' }, { USER: 'u' }].map((variables) =>
      templates.forCode(reading, { fn: fn(), variables, environmentVariables: variables }),
    );
    expect(poolName(before)).not.toBe(poolName(after));
    const outcome = { template: after, code: {}, executorType: 'poolmgr' };
    const driver = { templateFor: (each) => templates.forCode(each) };
    expect(planPools([reading], [{ outcome }], driver)).toEqual([{ template: after, size: 3 }]);
  },
);

test("the memory limit on record is the pod's, which the operator may have set", () => {
  const runtimePodSpec = { containers: [{ name: '*', resources: { limits: { memory: '128Mi' } } }] };
  const greedy = fn({ resources: { limits: { memory: '1Gi' } } });
  const capped = new PodTemplates({ ...policy, runtimePodSpec }, 'salt').forCode(environment(), { fn: greedy });
  expect(capped.memoryLimitBytes).toBe(128 * 2 ** 20);
  const app = { name: 'cart', image: 'app', ports: [{ containerPort: 80 }], resources: { limits: { memory: '64Mi' } } };
  const container = fn({ podspec: { containers: [app] } }, { ExecutorType: 'container', MaxScale: 1 });
  expect(templates.forContainer(container).memoryLimitBytes).toBe(64 * 2 ** 20);
});

test('resizing a pool keeps its pods; a new master or policy replaces them', () => {
  const key = keyOf(environment());
  expect(keyOf(environment(OWN, { poolsize: 9 }))).toBe(key);
  expect(new PodTemplates(policy, 'pepper').forCode(environment()).key).not.toBe(key);
  expect(new PodTemplates({ ...policy, fetcher: { image: 'fetcher:2' } }, 'salt').forCode(environment()).key).not.toBe(
    key,
  );
});

test('only a stock runtime is shared between functions', () => {
  const modeOf = (image) =>
    templates.forCode(environment(image, { allowedFunctionsPerContainer: 'infinite' })).pod.mode;
  expect([modeOf(STOCK), modeOf(OWN)]).toEqual(['shared', 'pool']);
});

test('an object that admission would refuse makes no pod', () => {
  const privileged = environment(OWN, { runtime: { image: OWN, podspec: { hostNetwork: true, containers: [] } } });
  expect(() => templates.forCode(privileged)).toThrow(
    expect.objectContaining({ code: 'InvalidSpec', message: expect.stringContaining('hostNetwork') }),
  );
});

function objectsOf(strategy) {
  const [env, use] = [environment(), fn({}, { ExecutorType: 'newdeploy', MaxScale: 1, ...strategy })];
  const variables = { PASSWORD: 'swordfish' };
  const revision = withId({
    ...termsOf(use, env),
    template: templates.forCode(env, { fn: use, variables }),
    code: { sha256: 'abc', source: { literal: 'c2VjcmV0IGNvZGU=' } },
    variables,
  });
  return { revision, ...workloadObjects(use, revision) };
}

test('a workload’s pods record their revision, and none of its secrets or code', () => {
  const { deployment, revision } = objectsOf();
  expect(recordOn(deployment.spec.template).terms.id).toBe(revision.id);
  expect(JSON.stringify(deployment)).not.toMatch(/swordfish|c2VjcmV0/);
  expect(deployment.spec).not.toHaveProperty('replicas');
});

const cpu = (averageUtilization) => ({ name: 'cpu', target: { type: 'Utilization', averageUtilization } });
const ofRuntime = (resource) => ({ type: 'ContainerResource', containerResource: { ...resource, container: 'node' } });
const memory = { name: 'memory', target: { type: 'AverageValue', averageValue: '100Mi' } };
const queue = { type: 'External', external: { metric: { name: 'lag' }, target: { type: 'Value', value: '5' } } };

test.each([
  [{}, [ofRuntime(cpu(80))]],
  [{ TargetCPUPercent: 50 }, [ofRuntime(cpu(50))]],
  [{ hpaMetrics: [{ type: 'Resource', resource: memory }, queue] }, [ofRuntime(memory), queue]],
  [{ TargetCPUPercent: 50, hpaMetrics: [queue] }, [ofRuntime(cpu(50)), queue]],
  [{ TargetCPUPercent: 50, hpaMetrics: [{ type: 'Resource', resource: cpu(30) }] }, [ofRuntime(cpu(30))]],
])('the autoscaler for %j follows the runtime container', (strategy, metrics) => {
  expect(objectsOf(strategy).autoscaler.spec.metrics).toEqual(metrics);
});

test('changing the scale edits the autoscaler, which never goes below one, and restarts no pod', () => {
  const [small, large] = [objectsOf({ MinScale: 0, MaxScale: 2 }), objectsOf({ MinScale: 3, MaxScale: 5 })];
  expect([small, large].map(({ autoscaler: { spec } }) => [spec.minReplicas, spec.maxReplicas])).toEqual([
    [1, 2],
    [3, 5],
  ]);
  expect(small.deployment).toEqual(large.deployment);
});

test('every name makes valid object names', async () => {
  const label = fc.stringMatching(/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/);
  const valid = /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/;
  await fc.assert(
    fc.property(label, label, (name, namespace) => {
      const template = { ...templates.forCode(environment()), environment: { metadata: { name, namespace } } };
      expect(workloadName(fn({}, {}, name, namespace), 'newdeploy')).toMatch(valid);
      expect(extraPod(template, '0123456789').metadata.name).toMatch(valid);
    }),
  );
});

const NOW = Date.parse('2030-01-01T00:01:00Z');
const pod = (main, status = {}, creationTimestamp = '2030-01-01T00:00:55Z') => ({
  metadata: { creationTimestamp },
  spec: { containers: [{ name: 'node' }] },
  status: { containerStatuses: main && [{ name: 'node', image: 'node:9', restartCount: 0, ...main }], ...status },
});
const running = { state: { running: {} } };
const exited = (exitCode, more) => ({ terminated: { exitCode, ...more } });

test.each([
  [pod(running), undefined],
  [pod({ state: exited(7) }), 'exited with code 7'],
  [pod({ ...running, restartCount: 1, lastState: exited(137, { reason: 'OOMKilled' }) }), 'memory limit of 128 MiB'],
  [pod({ state: exited(134, { message: 'FATAL ERROR: JavaScript heap out of memory' }) }), 'memory limit of 128 MiB'],
  [pod(undefined, { phase: 'Failed', reason: 'Evicted', message: 'The node was low on disk.' }), 'low on disk'],
])('the cause of an end is read from the status (%#)', (given, cause) => {
  expect(causeOfEnd(given, 0, 128 * 2 ** 20)).toEqual(cause && expect.stringContaining(cause));
});

test('a restart from before the claim is no end', () => {
  expect(causeOfEnd(pod({ ...running, restartCount: 1, lastState: exited(1) }), 1)).toBeUndefined();
});

const unschedulable = { conditions: [{ type: 'PodScheduled', reason: 'Unschedulable', message: 'Insufficient cpu.' }] };

test.each([
  [pod({ state: { waiting: { reason: 'ContainerCreating' } } }), undefined],
  [pod({ state: { waiting: { reason: 'ImagePullBackOff' } } }), '"node:9" cannot be pulled'],
  [pod({ state: { waiting: { reason: 'CreateContainerConfigError', message: 'no such key' } } }), 'no such key'],
  [pod({ state: { waiting: { reason: 'CrashLoopBackOff' } }, lastState: exited(3) }), 'exited with code 3'],
  [pod(undefined, unschedulable), undefined],
  [pod(undefined, unschedulable, '2030-01-01T00:00:00Z'), 'Insufficient cpu'],
])('only what will not pass by itself is an obstacle (%#)', (given, message) => {
  expect(obstacleOf(given, NOW)?.message).toEqual(message && expect.stringContaining(message));
});

test('one pod that may still come up is worth waiting for', () => {
  const stuck = pod({ state: { waiting: { reason: 'ErrImagePull' } } });
  expect(commonObstacle([stuck, pod(running)], NOW)).toBeUndefined();
  expect(commonObstacle([stuck, stuck], NOW).code).toBe('RuntimeUnavailable');
});

test('a pod is stranded when it is not ready although its containers were', () => {
  const having = (Ready, ContainersReady) =>
    pod(running, {
      conditions: Object.entries({ Ready, ContainersReady }).map(([type, status]) => ({ type, status })),
    });
  expect([having('False', 'True'), having('False', 'False'), having('True', 'True')].map(isStranded)).toEqual([
    true,
    false,
    false,
  ]);
});

test('timestamps are read to the nanosecond, in any zone', () => {
  expect(readStamped('2030-01-01T01:00:00.5+01:00 a b')).toEqual(readStamped('2030-01-01T00:00:00.500000000Z a b'));
  expect(readStamped('2030-01-01T00:00:00.000000002Z ').position % 10n).toBe(2n);
  expect(readStamped('unable to retrieve container logs')).toBeUndefined();
});

test('however often a log is read, each line is passed on once and in order', async () => {
  // Steps of zero give lines with the same timestamp. `true` reads the log after that line.
  const history = fc.array(fc.tuple(fc.constantFrom(0, 1, 400_000_000), fc.boolean()), { maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(history, async (steps) => {
      const [written, heard] = [[], []];
      const client = {
        async *stream({ path }) {
          const since = Date.parse(new URL(path, 'http://api').searchParams.get('sinceTime') ?? 0);
          for (const { second, line } of written) if (second >= since - (since % 1000)) yield Buffer.from(line);
        },
      };
      const log = new PodLog(client, { metadata: { name: 'a', namespace: 'b' } }, (text) => heard.push(text));
      let nanos = 0;
      for (const [index, [step, isRead]] of steps.entries()) {
        nanos += step;
        const second = NOW + Math.floor(nanos / 1e9) * 1000;
        const stamp = new Date(second).toISOString().replace('000Z', `${String(nanos % 1e9).padStart(9, '0')}Z`);
        written.push({ second, line: `${stamp} line ${index}\n` });
        if (isRead) await log.catchUp();
      }
      await log.catchUp();
      expect(heard).toEqual(steps.map((_, index) => `line ${index}`));
    }),
  );
});

test.each([
  ['is not restarted', 99],
  ['is restarted just before the last reading', 3],
  ['was restarted before its crash was known', 1],
])("a crash's last lines are passed on once if its container %s", async (_, readsUntilRestart) => {
  const stamped = (second, text) => `2026-01-01T00:00:0${second}.000000000Z ${text}\n`;
  const [crashed, restarted, heard] = [[stamped(1, 'first')], [stamped(3, 'again')], []];
  let reads = 0;
  const client = {
    async *stream({ path }) {
      const runs = reads++ < readsUntilRestart ? [crashed] : [restarted, crashed];
      yield Buffer.from(runs[Number(path.includes('previous=true'))].join(''));
    },
  };
  const log = new PodLog(client, { metadata: { name: 'a', namespace: 'b' } }, (text) => heard.push(text));
  await log.catchUp();
  crashed.push(stamped(2, 'last'));
  await log.catchUp();
  await log.catchUpWithEnded();
  expect(heard.filter((text) => text !== 'again')).toEqual(['first', 'last']);
});
