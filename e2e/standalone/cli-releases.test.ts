import { eventually } from '@isomer/service/testing';
import { distinct, failed, underLoad } from '../support/traffic.ts';
import { replying, textAt, User } from './cli-support.ts';

const user = new User({ resident: true });
let url;

beforeAll(async () => {
  ({ url } = await user.up());
  const saying = (word) => replying(`(console.log('said ${word}'), '${word}')`);
  user.write({ 'one.js': saying('one'), 'two.js': saying('two') });
  await user.ok('env create node --image ghcr.io/fission/node-env');
  await user.ok('secret set key A=b');
  await user.ok('fn create hello --env node --code one.js --secret key --rpp 10 --versioning auto');
  await user.ok('alias create prod --function hello --version 1');
  await user.ok('route create hello --url /hello --function hello --function-alias prod');
  await user.ok('fn update hello --code two.js');
});
afterAll(() => user.leave());

test('an alias moves and rolls back under load, and no call fails', async () => {
  const answers = (text) => eventually(async () => expect(await textAt(`${url}/hello`)).toBe(text));
  const { result, replies, after } = await underLoad(`${url}/hello`, 4, async () => {
    await user.ok('alias update prod --version 2');
    await answers('two');
    const said = await user.ok('fn rollback hello --alias prod --wait');
    await answers('one');
    return said;
  });
  expect(result).toBe("alias 'prod' rolled back from hello-v2 to hello-v1");
  expect([failed(replies), distinct(replies), distinct(after)]).toEqual([[], ['one', 'two'], ['one']]);
});

test('each version can be called and inspected, and clean-up spares those in use', async () => {
  const lines = [
    'fn publish hello',
    'fn test hello --version 2',
    'fn get hello --alias prod',
    'fn logs hello --version hello-v2',
    'fn gc-versions hello --keep 1',
    'pkg delete --orphan',
  ];
  const [again, answer, code, logs, pruned, orphans] = await Promise.all(lines.map((line) => user.ok(line)));
  expect([again, answer]).toEqual(["version 'hello-v2' unchanged", 'two']);
  expect(code).toContain('said one');
  expect([logs.includes('said two'), logs.includes('said one')]).toEqual([true, false]);
  expect(pruned).toBe("version 'hello-v1' kept for FunctionAlias/prod");
  expect(orphans).not.toContain('-pkg');
  expect((await user.run('pkg rebuild hello-v1-pkg --force')).stderr).toContain('the code of a published version');
  expect(await user.json('env impact node')).toEqual([
    { function: 'hello' },
    { function: 'hello', version: 'hello-v1', aliases: ['prod'], drifted: false },
    { function: 'hello', version: 'hello-v2', aliases: [], drifted: false },
  ]);
});

test('a missing version is pointed out, and so is what a version still needs', async () => {
  await user.ok('env create other --image ghcr.io/fission/node-env --poolsize 0');
  await user.ok('fn update hello --env other --versioning manual');
  const lines = [
    'tt create --cron @yearly --function hello --function-version 9',
    'env delete node',
    'pkg delete hello-v1-pkg',
    'secret delete key',
  ];
  expect(await Promise.all(lines.map((line) => user.run(line)))).toMatchObject([
    { code: 0, stderr: expect.stringContaining('has no version "hello-v9"') },
    { code: 1, stderr: expect.stringContaining('used by these versions: hello-v1, hello-v2') },
    { code: 1, stderr: expect.stringContaining('used by these versions: hello-v1.') },
    { code: 0, stderr: expect.stringContaining('versions still refer to it: hello-v1, hello-v2') },
  ]);
});

test('a canary that gets no calls ends the command with a failure, and says why', async () => {
  const line = 'canary create trial --httptrigger hello --oldfn 1 --newfn 2 --internal 100ms --max-wait 0 --wait';
  const { code, stderr } = await user.run(line);
  expect([code, stderr]).toEqual([1, expect.stringContaining('hello-v2 had only 0 of the 20 calls')]);
});
