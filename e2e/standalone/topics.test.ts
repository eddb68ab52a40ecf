import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '@isomer/service/testing';
import { afterEach, expect, test } from '@jest/globals';
import { User } from './cli-support.ts';

const user = new User({ resident: true });
afterEach(() => user.leave());

/** Notes each call. Until a file says that they are mended, it hangs on `slow` and fails on `bad`. */
const handler = (folder: string) => `
const fs = require('node:fs');
module.exports = async (ctx) => {
  const { order } = ctx.request.body;
  fs.appendFileSync(${JSON.stringify(join(folder, 'calls'))}, order + ' ');
  const isMended = fs.existsSync(${JSON.stringify(folder)} + '/mended-' + order);
  if (order === 'slow' && !isMended) await new Promise((resolve) => setTimeout(resolve, 50_000));
  return order === 'bad' && !isMended ? { status: 500, body: 'no card' } : { status: 200, body: 'paid ' + order };
};`;

test('a trigger goes on in order after kill -9, and its dead letter can be redriven', async () => {
  const variables = { MQ_LEASE_SECONDS: '1' };
  const file = join(user.folder, 'calls');
  const calls = () => (existsSync(file) ? readFileSync(file, 'utf8').trim() : '');
  const replies = async () =>
    (await user.json('topic peek paid')).events.map(({ payload }: { payload: string }) => atob(payload));
  const queue = '--queue mq-egress-statestore';

  user.write({ 'pay.js': handler(user.folder) });
  const first = await user.up('', { variables });
  await user.ok('deploy pay.js');
  await user.ok('mqt create billing --mqtype statestore --topic orders --function pay --resptopic paid');
  for (const order of ['first', 'slow', 'bad', 'last'])
    await user.ok(`topic publish orders --data {"order":"${order}"}`);
  await eventually(() => expect(calls()).toBe('first slow'));

  first.child.kill('SIGKILL');
  await first.ended;
  user.write({ 'mended-slow': '' });
  await user.up('', { variables });
  await eventually(async () => expect(await replies()).toEqual(['paid first', 'paid slow', 'paid last']));
  expect(calls()).toBe('first slow slow bad last');

  const letters = await user.json(`fn dlq list ${queue}`);
  expect(letters).toMatchObject([{ reason: 'retries exhausted' }]);
  expect(JSON.parse(await user.ok(`fn dlq show ${queue} --id ${letters[0].id}`))).toMatchObject({
    egressJob: { topic: 'orders', trigger: { name: 'billing', offset: '3' }, payload: btoa('{"order":"bad"}') },
    response: { statusCode: 500, body: btoa('no card') },
  });
  user.write({ 'mended-bad': '' });
  await user.ok(`fn dlq redrive ${queue} --id ${letters[0].id}`);
  await eventually(async () => expect((await replies()).at(-1)).toBe('paid bad'));
  expect(await user.json(`fn dlq list ${queue}`)).toEqual([]);
}, 120_000);
