import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { User } from './cli-support.ts';

const user = new User({ resident: true });

/** Echoes its body. While the file that `?unless=` names is missing, it refuses; with `?until=`, it waits for one. */
const WORKER = `const { existsSync } = require('node:fs');
module.exports = async ({ request: { query, body } }) => {
  if (query.unless && !existsSync(query.unless)) return { status: 422, body: 'not yet' };
  while (query.until && !existsSync(query.until)) await new Promise((done) => setTimeout(done, 20));
  return { status: 200, body: 'got ' + (body?.word ?? 'nothing') };
};`;
const WITH_WORD = '--method POST -H content-type:application/json -b {"word":"one"}';

let url: string;
beforeAll(async () => {
  await user.up();
  user.write({ 'work.js': WORKER });
  url = await user.ok('deploy work.js -n shop --state --state-max-value-bytes 2000 --async-max-age 1h');
  await user.ok('deploy work.js -n shop --name other --private');
});
afterAll(() => user.leave());

const variables = { FISSION_DEFAULT_NAMESPACE: 'shop' };
const run = (line: string, input?: string) => user.run(line, { variables, input });
const ok = (line: string, input?: string) => user.ok(line, { variables, input });
const json = async (line: string) => JSON.parse(await ok(`${line} -o json`));
const exits = (code: number, message: string) => ({ code, stderr: expect.stringContaining(message) });

// Most of the time goes on starting commands, so the tests run side by side, each on things of its own.
// Each then lasts as long as the whole file.
jest.setTimeout(180_000);

test.concurrent('a queued call is pending, then has its answer, in its own namespace only', async () => {
  const call = `fn test work --async --dedup-key k -q until=${join(user.folder, 'go')} ${WITH_WORD}`;
  const queued = await run(call);
  const id = queued.stdout.trim();
  expect(queued).toMatchObject(exits(0, `isomer fn result ${id} --wait -n shop`));
  expect(await ok(call)).toBe(id);
  expect(await run(`fn result ${id}`)).toMatchObject({ ...exits(3, '--wait'), stdout: '' });

  const waiting = run(`fn result ${id.replace('asyncinv/', '')} --wait`);
  user.write({ go: '' });
  expect(await waiting).toMatchObject({ ...exits(0, 'succeeded'), stdout: 'got one' });
  expect(await run(`fn result ${id} -n default`)).toMatchObject({ ...exits(1, '404'), stdout: '' });
});

test.concurrent('dead letters are listed, shown, redriven and purged by function and namespace', async () => {
  const refused = (name: string) => ok(`fn test ${name} --async -q unless=${join(user.folder, 'mended')} ${WITH_WORD}`);
  const [first, second, others] = await Promise.all([refused('work'), refused('work'), refused('other')]);
  for (const result of await Promise.all([first, second, others].map((id) => run(`fn result ${id} --wait`)))) {
    expect(result).toMatchObject({ ...exits(2, 'answered 422'), stdout: 'not yet' });
  }
  expect(await ok('fn dlq purge -n default')).toBe('purged 0 dead letters in namespace "default"');
  expect(await run('fn dlq list --limit 2')).toMatchObject(exits(0, 'There are more'));
  expect(await json('fn dlq list --name other')).toMatchObject([{ id: others, reason: 'http_4xx' }]);
  expect(await json(`fn dlq show ${first}`)).toMatchObject({ envelope: { body: btoa('{"word":"one"}') } });

  user.write({ mended: '' });
  expect(await ok('fn dlq redrive --all --name work')).toMatch(/^redrove 2 /);
  expect(await ok(`fn result ${second} --wait`)).toBe('got one');
  expect(await run(`fn dlq redrive ${first}`)).toMatchObject(exits(1, 'Not among the dead letters'));
  expect(await ok('fn dlq purge --name other')).toBe('purged 1 dead letter of function "other" in namespace "shop"');
  expect(await json('fn dlq list')).toEqual([]);
});

test.concurrent('state keeps any bytes under any key, and honours versions and the quota', async () => {
  const [key, bytes] = ['a/é?%', randomBytes(2000)];
  user.write({ bytes });
  await ok(`fn state set work --key ${key} --value-file bytes --if-version 0`);
  const reading = user.start(`fn state get work --key ${key}`, { variables });
  expect(await buffer(reading.child.stdout.setEncoding('latin1').map((text) => Buffer.from(text, 'latin1')))).toEqual(
    bytes,
  );

  await ok('fn state set work --key b --ttl 1h', 'piped\n');
  expect(await json('fn state get --keyspace work --key b')).toEqual({ key: 'b', version: 1, value: btoa('piped\n') });
  const [stale, large, empty, stateless] = await Promise.all([
    run('fn state delete work --key b --if-version 2'),
    run('fn state set work --key b', 'x'.repeat(2001)),
    run('fn state set work --key b'),
    run('fn state list other'),
  ]);
  expect(stale).toMatchObject(exits(1, '412'));
  expect(large).toMatchObject(exits(1, '2000'));
  expect(empty).toMatchObject(exits(1, 'Give --value'));
  expect(stateless).toMatchObject(exits(1, 'fn update --name other --state'));
  await ok('fn state delete work --key b --if-version 1');
  expect(await ok('fn state list work')).toBe(key);
});

test.concurrent('a trigger gets what is published right after it was created', async () => {
  await ok('mqt create orders --mqtype statestore --topic orders --function work --resptopic done');
  await ok('topic publish orders --data {"word":"first"}');
  await ok('mqt update orders --maxretries 1');
  await ok('topic publish orders', '{"word":"second"}');
  await eventually(async () => expect(await ok('topic peek done')).toMatch(/got first\n.*got second$/));
  expect(await ok('mqt list')).toMatch(/orders +work +statestore +orders +done +- +1 +True/);
  expect(await json('topic peek orders -n default')).toEqual({ head: 0, events: [] });
  expect(await run('mqt create broker --topic orders --function work')).toMatchObject(exits(0, '--mqtype statestore'));
  expect(await ok('mqt get broker')).toMatch(/False \(InvalidSpec\) +shared .*\nSharedConsumer +True +NoConnector /s);
  expect(await ok('mqt delete orders')).toBe("trigger 'orders' deleted");
});

test.concurrent('what could not be kept is refused: a write to no namespace, and an event that is too large', async () => {
  user.write({ huge: Buffer.alloc(30 * 2 ** 20) });
  const lines = ['topic publish t --data 1 -n shpo', 'fn state set --keyspace k --key a --value 1 -n shpo'];
  for (const line of lines) expect(await run(line)).toMatchObject(exits(1, 'There is no namespace "shpo"'));
  expect(await run('topic publish t --data-file huge')).toMatchObject(exits(1, 'limit of 1024 KiB'));
});

test.concurrent('a route can queue every call, or keep callers from asking, and a redeploy keeps it all', async () => {
  await ok('deploy work.js --invocation-mode async');
  await ok('deploy work.js');
  expect(await ok('fn describe work')).toMatch(
    /State max value: +2000 bytes.*Async max age: +1h.*\/shop\/work.* async\n/s,
  );
  const { invocationId } = (await (await fetch(url)).json()) as { invocationId: string };
  expect(await ok(`fn result ${invocationId} --wait`)).toBe('got nothing');

  const askingForAsync = async () => (await fetch(url, { headers: { 'x-fission-invoke-mode': 'async' } })).status;
  await ok('route update work --invocation-mode sync');
  expect(await askingForAsync()).toBe(202);
  await ok('route update work --sync-only');
  await eventually(async () => expect(await askingForAsync()).toBe(403));
});
