import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { admit, describeProblems, functions, objectKey, secrets } from '../src/index.ts';
import { judge, problemsOf, resourceOf, resources, sample } from './samples.ts';

const kinds = resources.map(({ kind }) => kind);

test.each(kinds)('a plain %s is admitted, and admitting it again changes nothing', (kind) => {
  const { object, unknownFields } = judge(kind);
  expect(unknownFields).toEqual([]);
  expect(object).toMatchObject({ kind, apiVersion: resourceOf(kind).apiVersion });
  expect(admit(resourceOf(kind), object, object)).toEqual({ ok: true, object, unknownFields: [] });
});

test('unknown fields are dropped and named, except inside Kubernetes types and free-form JSON', () => {
  const podspec = { containers: [{ name: 'a', livenessProbe: { periodSeconds: 5 } }], tolerations: [{ key: 'k' }] };
  const tool = { description: 'Greets.', inputSchema: { type: 'object', default: null } };
  const secret = { name: 'db', namespace: 'team' };
  const { object, unknownFields } = judge('Function', {
    'spec.podspec': podspec,
    'spec.tool': tool,
    'spec.Concurrency': 1,
    'spec.constructor': 1,
    'spec.secrets': [{ ...secret, path: 'x' }],
  });
  expect(unknownFields).toEqual(['spec.Concurrency', 'spec.constructor', 'spec.secrets[0].path']);
  expect(object.spec).toEqual({ ...sample('Function').spec, podspec, tool, secrets: [secret] });
});

test('the empty values of Go clients are accepted, and only nullable fields keep a null', () => {
  const { object } = judge('Function', {
    'metadata.creationTimestamp': null,
    'spec.environment': { name: '', namespace: '' },
    'spec.package': { packageref: { name: '', namespace: '' } },
    'spec.InvokeStrategy': { StrategyType: '', ExecutionStrategy: { ExecutorType: '', MaxScale: 0, hpaMetrics: null } },
    'spec.secrets': null,
    'spec.resources': {},
    'spec.streaming': null,
    status: {},
  });
  expect(object.metadata).toEqual({ name: 'hello-v1', namespace: 'team' });
  expect(object.spec.secrets).toBeNull();
  expect(object.spec).not.toHaveProperty('streaming');
  expect(
    problemsOf('Package', {
      'spec.source': { checksum: {} },
      'spec.deployment': { type: '', url: '', checksum: { type: '', sum: '' } },
    }),
  ).toEqual([]);
});

test('only the defaults of the CRDs are stored', () => {
  expect(judge('Function').object.spec).toEqual(sample('Function').spec);
  expect(judge('Function', { 'spec.streaming': {} }).object.spec.streaming).toEqual({ protocol: 'auto' });
  expect(judge('Environment', { 'spec.terminationGracePeriod': null }).object.spec.terminationGracePeriod).toBe(90);
  expect(judge('Environment', { 'spec.terminationGracePeriod': 0 }).object.spec.terminationGracePeriod).toBe(0);
  expect(judge('TimeTrigger').object.spec).toMatchObject({ method: 'POST', subpath: '/' });
  expect(judge('Package').object.status).toBeUndefined();
  expect(judge('Package', { status: {} }).object.status).toEqual({ buildstatus: 'pending' });
  expect(judge('Workflow').object.spec.states.a.function).toEqual({ type: 'name', name: 'hello' });
});

test('stringData wins over data and is not stored; wrapped base64 is unwrapped', () => {
  const { object } = judge('Secret', { data: { a: 'b2xk', b: 'a2Vw\r\ndA==\n' }, stringData: { a: 'né' } });
  expect(object.data).toEqual({ a: Buffer.from('né').toString('base64'), b: 'a2VwdA==' });
  expect(object.type).toBe('Opaque');
  expect(object).not.toHaveProperty('stringData');
});

test.each([
  [{ 'spec.package': undefined }, 'spec.package: is required; set it to an object'],
  [
    { 'spec.env': [{ name: 'PORT', value: 80 }] },
    'spec.env[0].value: must be a string, not a number; put it in quotes',
  ],
  [{ 'spec.concurrency': '3' }, 'spec.concurrency: must be a whole number, not a string'],
  [{ 'spec.concurrency': 1.5 }, 'spec.concurrency: must be a whole number'],
  [{ 'spec.versioning.mode': 'Auto' }, 'spec.versioning.mode: must be one of "auto", "manual"'],
  [{ 'spec.versioning.retain': 0 }, 'spec.versioning.retain: must be at least 1'],
  [{ 'spec.resources.limits.cpu': 0.5 }, 'put a fraction in quotes'],
  [{ 'spec.resources.limits.memory': '128MB' }, 'spec.resources.limits.memory: must be a quantity'],
  [{ kind: 'Package' }, 'kind: must be "Function"'],
])('a wrong shape names the field and the fix: %j', (changes, message) => {
  expect(describeProblems(problemsOf('Function', changes))).toContain(message);
});

test("messages hold neither a Secret's values nor control characters", () => {
  expect(describeProblems(problemsOf('Secret', { data: { a: 'hunter2!', '\x1b[2J': 12345 } }))).not.toMatch(
    /hunter2|12345|\p{Cc}\[/u,
  );
  expect(problemsOf('Secret', { data: { a: 'hunter2!' } })).toEqual([
    { field: 'data.a', message: expect.stringContaining('base64') },
  ]);
});

test('depth and the number of problems are bounded', () => {
  const input = JSON.parse(`${'['.repeat(5000)}${']'.repeat(5000)}`);
  expect(describeProblems(problemsOf('WorkflowRun', { 'spec.input': input }))).toMatch(/nested more than/);
  const problems = problemsOf('Function', { 'spec.env': Array(500).fill(1) });
  expect(problems).toHaveLength(51);
  expect(problems.at(-1).message).toBe('and 450 more');
});

test('a __proto__ key changes no prototype', () => {
  const { object } = admit(
    secrets,
    JSON.parse('{"metadata":{"name":"a","__proto__":{"uid":"x"}},"__proto__":{"immutable":true}}'),
  );
  expect([object.immutable, object.metadata.uid]).toEqual([undefined, undefined]);
});

function pathsOf(value, prefix = '') {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => [prefix + key, ...pathsOf(child, `${prefix}${key}.`)]);
}

test('any JSON in any field is either refused with a reason or stored in a stable form', async () => {
  const edits = fc
    .constantFrom(...kinds)
    .chain((kind) => fc.tuple(fc.constant(kind), fc.constantFrom(...pathsOf(sample(kind))), fc.jsonValue()));
  const holds = ([kind, path, value]) => {
    const candidate = sample(kind, { [path]: value });
    const before = JSON.stringify(candidate);
    const result = admit(resourceOf(kind), candidate);
    expect(JSON.stringify(candidate)).toBe(before);
    if (result.ok) expect(admit(resourceOf(kind), result.object, result.object).object).toEqual(result.object);
    else expect(result.problems.length).toBeGreaterThan(0);
  };
  await fc.assert(fc.property(edits, holds), { numRuns: 1000 });
  for (const candidate of [null, undefined, 'text', []]) expect(admit(functions, candidate).ok).toBe(false);
});

test('objectKey takes an object or its metadata', () => {
  expect(objectKey(sample('Function'))).toBe('team/hello-v1');
  expect(objectKey(sample('FissionTenant').metadata)).toBe('hello-v1');
});
