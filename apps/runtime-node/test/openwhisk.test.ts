import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { plainRequest, WEB_EXTENSIONS, webRequest, webResponse } from '@isomer/protocol/openwhisk-web';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { buildSync } from 'esbuild';
import * as fc from 'fast-check';
import { actionLibraries } from '../bundled-libraries.js';
import { bundle, callId, folderWith, startRuntime, tagged, withId } from './harness.ts';

const groups = JSON.parse(
  readFileSync(new URL('../../../packages/protocol/test/openwhisk-cases.json', import.meta.url), 'utf8'),
);

/** The action of the cases that the Python runtime has too. */
const ECHO = `function main(args) {
  if (Array.isArray(args)) return args;
  if ('result' in args) return args.result;
  if (args.fill) return { text: 'x'.repeat(args.fill) };
  if (args.variables) return { values: args.variables.map((name) => process.env[name]) };
  const { __ow_headers = {}, ...rest } = args;
  return { ...rest, header: __ow_headers['x-test'] };
}`;

const asText = (value) => (typeof value === 'string' ? value : JSON.stringify(value));
const script = (text) => join(folderWith({ code: text }), 'code');

beforeAll(() => {
  buildSync(actionLibraries(join(bundle(), '..')));
});

async function serveAction(path, description = {}, variables = {}) {
  const all = { OPENWHISK_ACTION: { name: '/guest/a', ...description }, ...variables };
  const env = Object.fromEntries(Object.entries(all).map(([name, value]) => [name, asText(value)]));
  const runtime = await startRuntime({ variables: { TMPDIR: folderWith() } });
  expect((await runtime.specialize(path, { isomer: { env } })).text).toBe('');
  const invoke = async (value = {}, id = 1, envelope = {}) => {
    const options = withId(id, { 'x-fission-openwhisk-envelope': '1' });
    return (await runtime.call('/', { body: JSON.stringify({ value, ...envelope }), ...options })).json;
  };
  return { ...runtime, invoke };
}

describe.each(groups)('$name', ({ variables, cases }) => {
  const shared = {};
  beforeAll(async () => Object.assign(shared, await serveAction(script(ECHO), {}, variables)));

  test.each(cases)('$name', async ({ request, reply }) => {
    const isJson = 'json' in request;
    const body = isJson ? JSON.stringify(request.json) : request.text?.repeat(request.repeat ?? 1);
    const options = withId(1, { ...(isJson && { 'content-type': 'application/json' }), ...request.headers });
    const got = await shared.call(request.path, { method: request.method, body, ...options });
    expect(got.status).toBe(reply.status);
    for (const [name, value] of Object.entries(reply.headers ?? {})) expect(got.headers[name] ?? null).toBe(value);
    for (const [name, value] of Object.entries(reply.has ?? {})) expect(got.json[name]).toEqual(value);
    if ('json' in reply) expect(got.json).toEqual(reply.json);
    if ('text' in reply) expect(got.text).toBe(reply.text);
    if ('says' in reply) expect(got.json.error).toContain(reply.says);
  });
});

describe('outcomes', () => {
  const shared = {};
  beforeAll(async () => {
    const code = '\uFEFF#!/bin/node\r\nfunction main({ code }) { return eval(code); } // no last newline';
    Object.assign(shared, await serveAction(script(code)));
  });

  test.each([
    ['undefined', 0, {}],
    ['Promise.resolve()', 0, {}],
    ['sloppy = 010; gc(); ({ sloppy, error: undefined })', 0, { sloppy: 8 }],
    ['import("node:path").then(({ sep }) => ({ sep }))', 0, { sep: '/' }],
    ['Promise.resolve(true)', 2, { error: expect.stringContaining('dictionary') }],
    ['Promise.reject()', 1, { error: {} }],
    ['Promise.reject({ a: 1 })', 1, { error: { a: 1 } }],
    ['Promise.reject("no")', 1, { error: 'no' }],
    [
      'Promise.reject(new TypeError("no"))',
      1,
      { error: expect.objectContaining({ name: 'TypeError', message: 'no' }) },
    ],
    ['throw "no"', 2, { error: 'An error has occurred: no' }],
    ['a = {}; a.a = a', 2, { error: expect.stringContaining('circular') }],
    ['require("lodash")', 2, { error: expect.stringMatching(/Cannot find module 'lodash'.*npm install lodash/) }],
    [
      `[require('openwhisk')({ apihost: 'h', api_key: 'k' }).actions.invoke, require('uuid').v4, require('express')(),
        require('redis').createClient, require('serialize-error').serializeError].map((one) => typeof one)`,
      0,
      Array(5).fill('function'),
    ],
  ])('%s', async (code, statusCode, result) => {
    const outcome = await shared.invoke({ code });
    expect([outcome.statusCode, outcome.result]).toEqual([statusCode, result]);
  });

  test('calls that overlap keep their own variables and logs', async () => {
    const report = 'console.log("é", process.env.__OW_ACTIVATION_ID); return [{ ...process.env }.__OW_ACTIVATION_ID];';
    const waits = `console.error("waiting"); new Promise((go) => { release = go; }).then(() => { ${report} })`;
    const first = shared.invoke({ code: waits }, 2);
    await shared.printed(tagged(2, 'waiting'));
    const second = await shared.invoke({ code: `release(); Promise.resolve().then(() => { ${report} })` }, 3);
    const [a, b] = [2, 3].map((n) => callId(n).replaceAll('-', ''));
    const seen = ({ result, logs }) => [result, logs.map((line) => line.slice(31))];
    expect(seen(await first)).toEqual([[a], ['stderr: waiting', `stdout: é ${a}`]]);
    expect(seen(second)).toEqual([[b], [`stdout: é ${b}`]]);
  });

  test("a binding's init variable reaches no call that was already running", async () => {
    const waits = 'console.error("waits"); new Promise((go) => { release = go; }).then(() => [process.env.BOUND])';
    const first = shared.invoke({ code: waits }, 4);
    await shared.printed(tagged(4, 'waits'));
    const binding = [{ key: 'BOUND', value: 'secret', init: true }];
    const second = await shared.invoke({ code: 'release(); [process.env.BOUND]' }, 5, { binding });
    expect([(await first).result, second.result]).toEqual([[null], ['secret']]);
  });

  test('a long log is cut', async () => {
    const { logs } = await shared.invoke({ code: 'for (let n = 0; n < 300; n++) console.log("x".repeat(1000))' });
    expect(logs).toHaveLength(253);
    expect(logs.at(-1)).toContain('The log is cut');
  });
});

describe('loading', () => {
  const tarOf = (files) => {
    const file = join(folderWith(), 'code');
    execFileSync('tar', ['-czf', file, '-C', folderWith(files), '.']);
    return file;
  };
  const own = { 'node_modules/uuid/index.js': 'module.exports = 1', 'data.json': '{"ok":1}' };
  const reads = '() => JSON.parse(require("fs").readFileSync("data.json"))';

  test.each([
    ['a constant', () => script('"use strict"; const go = () => ({ ok: 1 })'), 'go'],
    ['an export', () => script('module.exports = { main: async () => ({ ok: 1 }) }'), undefined],
    ['its own library', () => folderWith({ ...own, 'index.js': 'exports.f = () => ({ ok: require("uuid") })' }), 'f'],
    ['a path', () => folderWith({ ...own, 'lib/x.js': `exports.a = { b: ${reads} }` }), 'lib/x.a.b'],
    ['a tar.gz', () => tarOf({ ...own, 'package.json': '{"main":"x.js"}', 'x.js': `exports.main = ${reads}` }), ''],
  ])('%s', async (_, make, main) => {
    const { invoke } = await serveAction(make(), { main });
    expect(await invoke()).toMatchObject({ result: { ok: 1 }, initTime: expect.any(Number) });
    expect(await invoke()).not.toHaveProperty('initTime');
  });

  test.each([
    [() => script('\nfunction main( {'), /code:\d+: SyntaxError/],
    [() => script('\nrequire("left-pad")'), /code:2: Cannot find module 'left-pad'.*npm install left-pad/],
    [() => script(''), /no function "main"/],
    [() => folderWith({ 'inner/index.js': '' }), /neither package.json nor index.js/],
    [() => script(Buffer.from('1f8b0800', 'hex')), /cannot be unpacked/],
  ])('a failure is the outcome of every call: %#', async (make, message) => {
    const { invoke } = await serveAction(make());
    const failure = { statusCode: 2, result: { error: expect.stringMatching(message) } };
    expect([await invoke(), await invoke()]).toMatchObject([failure, failure]);
  });

  test('broken parameters are named, and not quoted', async () => {
    const env = { OPENWHISK_ACTION: '{"name":"/a/b"}', OPENWHISK_PARAMETERS: 'hunter2' };
    const { json } = await (await startRuntime()).specialize(script(ECHO), { isomer: { env } });
    expect(json.message).toBe('OPENWHISK_PARAMETERS must be JSON such as [{"key":"width","value":64}].');
  });
});

test('a result after the deadline is a timeout', async () => {
  const code = 'function main() { const end = Date.now() + 3; while (Date.now() < end); }';
  const { invoke } = await serveAction(script(code), { timeoutMs: 1 });
  expect(await invoke()).toMatchObject({ statusCode: 2, timedOut: true });
});

test('any request and any result make parameters or a response that HTTP can carry', async () => {
  const type = fc.constantFrom('', 'application/json', 'text/plain', 'image/png', 'application/x-www-form-urlencoded');
  const value = fc.jsonValue({ maxDepth: 2 });
  const headers = fc.oneof(value, fc.record({ 'content-type': type, a: value }));
  const result = fc.oneof(value, fc.record({ statusCode: value, headers, body: value }, { requiredKeys: [] }));
  const extension = fc.constantFrom(...WEB_EXTENSIONS);
  await fc.assert(
    fc.property(type, fc.oneof(fc.string(), fc.json()), result, extension, (type, text, result, extension) => {
      const request = {
        method: 'POST',
        headers: { 'content-type': type },
        path: '',
        query: text,
        body: Buffer.from(text),
      };
      for (const admission of [webRequest(request, { finalNames: [] }, ''), plainRequest(request, [], '')]) {
        expect('value' in admission || admission.response.status === 400).toBe(true);
      }
      const { status, headers, body } = webResponse({ statusCode: 0, result }, extension, request, {}, '');
      expect(() => new Response(body.length > 0 ? body : null, { status, headers })).not.toThrow();
    }),
    { seed: 1 },
  );
});
