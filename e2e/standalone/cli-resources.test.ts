import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { replying, textAt, UNLOADABLE, User } from './cli-support.ts';

const user = new User({ resident: true });
let router: string;
beforeAll(async () => {
  router = (await user.up()).url;
  user.write({ 'one.js': replying("'one'"), 'two.js': replying("'two'"), 'broken.js': UNLOADABLE });
  await user.ok('env create --name node --image ghcr.io/fission/node-env --poolsize 1');
});
afterAll(() => user.leave());

const failing = (message: string) => ({ code: 1, stderr: expect.stringContaining(message) });
const warning = (message: string) => ({ code: 0, stderr: expect.stringMatching(`warning: .*${message}`) });

test('each change is being served when its command returns', async () => {
  await user.ok('fn create --name first --env node --code one.js --url /first');
  expect(await textAt(`${router}/first`)).toBe('one');
  await user.ok('fn update --name first --code two.js --rpp 4');
  expect(await textAt(`${router}/first`)).toBe('two');
  expect(await user.run('fn update --name first --code broken.js')).toMatchObject(failing('broken.js:2'));
  expect(await textAt(`${router}/first`)).toBe('two');

  await user.ok('pkg create --name shared --env node --code one.js');
  await user.ok('fn create --name second --pkg shared');
  await user.ok('route create --name moving --url /moving --function first');
  await user.ok('route update --name moving --function second --method POST');
  expect(await textAt(`${router}/moving`, { method: 'POST' })).toBe('one');
  await user.ok('pkg update --name shared --code two.js');
  expect(await textAt(`${router}/moving`, { method: 'POST' })).toBe('two');
  expect(await user.run('route create --name zz --url /moving --method POST --function first')).toMatchObject(
    failing('RouteConflict'),
  );
});

test('objects may be created in any order, with a warning until all are there', async () => {
  expect(await user.run('route create -n late --name r --url /late --function f')).toMatchObject(
    warning('FunctionNotFound'),
  );
  const waiting = user.run('fn wait -n late --name f --for condition=ready');
  expect(await user.run('fn create -n late --name f --env e --code one.js --secret s')).toMatchObject(
    warning('EnvironmentNotFound'),
  );
  expect(await user.run('fn wait -n late --name f --for condition=Ready --timeout 1ms')).toMatchObject(
    failing('no Environment "e"'),
  );
  expect(await user.run('env create -n late --name e --image node-env --poolsize 0')).toMatchObject(
    warning('SecretNotFound'),
  );
  expect(await user.run('secret set s A=1 -n late')).toMatchObject({ code: 0, stderr: '' });
  expect(await textAt(`${router}/late`)).toBe('one');
  expect((await waiting).code).toBe(0);
  expect(await user.ok('fn list -A')).toMatch(/^late +f +e +poolmgr +True/m);
});

test('what is in use is deleted only by force', async () => {
  const run = (line: string) => user.run(line, { variables: { FISSION_DEFAULT_NAMESPACE: 'tidy' } });
  await run('env create --name e --image node-env --poolsize 0');
  await run('fn create --name f --env e --pkg p --code one.js --url /tidy');
  expect(await run('fn create --name f --pkg p')).toMatchObject(failing('already exists'));
  expect(await run('env delete --name e')).toMatchObject(failing('used by these functions: f'));
  expect(await run('pkg delete --name p')).toMatchObject(failing('--force'));
  expect(await run('env delete --name e -f')).toMatchObject({ code: 0 });
  expect(await run('fn delete --name f')).toMatchObject({ code: 0, stderr: expect.stringContaining('routes remain') });
  expect(await run('fn delete --name f')).toMatchObject(failing('"f" not found in namespace "tidy"'));
  expect(await run('fn delete --name f --ignorenotfound')).toMatchObject({ code: 0 });
  expect((await run('pkg delete --orphan')).stdout).toBe("package 'p' deleted\n");
  expect((await run('route delete --function f')).stdout).toMatch(/deleted/);
});

test('code comes back byte for byte, from storage too', async () => {
  const big = `${replying("'big'")}// ${randomBytes(200_000).toString('hex')}`;
  user.write({ 'big.js': big });
  await user.ok('fn create --name big --env node --pkg big-code --code big.js');
  expect(await user.ok('fn test --name big')).toBe('big');
  expect(await user.ok('fn get --name big')).toBe(big);
  await user.ok('pkg getdeploy --name big-code -o copy.js');
  expect(readFileSync(join(user.folder, 'copy.js'), 'utf8')).toBe(big);
  expect(await user.run('pkg getsrc --name big-code')).toMatchObject(failing('no source archive'));
  expect(await user.run('pkg rebuild --name big-code')).toMatchObject(failing('not failed'));
  expect(await user.ok('pkg info --name big-code')).toMatch(/Status: +none/);
});

test("a URL's checksum is recorded, and a wrong one is a failure", async () => {
  const code = replying("'fetched'");
  const origin = createServer((_, response) => response.end(code)).listen(0, '127.0.0.1');
  await once(origin, 'listening');
  try {
    const from = `--env node --code http://127.0.0.1:${(origin.address() as AddressInfo).port}/f.js`;
    await user.ok(`fn create --name fetched --pkg fetched ${from}`);
    const { spec } = await user.json('pkg info --name fetched');
    expect(spec.deployment.checksum.sum).toBe(createHash('sha256').update(code).digest('hex'));
    expect(await user.ok('fn test --name fetched')).toBe('fetched');
    expect(await user.run(`fn create --name forged ${from} --deploychecksum ${'0'.repeat(64)}`)).toMatchObject(
      failing('ChecksumMismatch'),
    );
  } finally {
    origin.close();
  }
});

test('fn test sends what it is given, and never shows the function our token', async () => {
  user.write({
    'echo.js': replying('(({ method, url, body, headers }) => ({ method, url, body, headers }))(ctx.request)'),
  });
  await user.ok('fn create --name echo --env node --code echo.js');
  const line = 'fn test --name echo --method put --subpath é -q a=b&c -H Content-Type:application/json -b {"n":1}';
  const seen = JSON.parse(await user.ok(line));
  expect(seen).toMatchObject({ method: 'PUT', url: '/%C3%A9?a=b%26c', body: { n: 1 } });
  expect(seen.headers).not.toHaveProperty('x-isomer-token');
});

test('a failed fn test says why', async () => {
  user.write({
    'throws.js': "module.exports = async () => { console.log('about to'); throw new Error('boom'); };",
    'slow.js': 'module.exports = () => new Promise((done) => setTimeout(done, 3000, { status: 200 }));',
  });
  await Promise.all(
    ['throws', 'broken', 'slow'].map((name) => user.ok(`fn create --name ${name} --env node --code ${name}.js`)),
  );
  expect(await user.run('fn test --name throws')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/about to\n.*boom.*answered 500/s),
  });
  expect(await user.run('fn test --name broken')).toMatchObject(failing('(LoadFailed): broken.js:2'));
  expect(await user.run('fn test --name slow -t 50ms')).toMatchObject(failing('within --timeout'));
});

test('logs can be followed, narrowed to a call or an instance, and hold no control codes', async () => {
  user.write({ 'talk.js': replying("console.log('\\x1b[31msaid\\x07', ctx.request.query.n)") });
  await user.ok('fn create --name talk --env node --code talk.js --url /talk');
  const callId = (await fetch(`${router}/talk?n=1`)).headers.get('x-isomer-call-id');
  const follower = user.start('fn logs --name talk -f');
  await eventually(() => expect(follower.output.stdout).toBe(`[call ${callId}] said\\x07 1\n`));
  await fetch(`${router}/talk?n=2`);
  await eventually(() => expect(follower.output.stdout).toContain('said\\x07 2\n'));

  const [instance] = await user.json('fn pods --name talk');
  expect(await user.ok('fn log --name talk -r --recordcount 2')).toMatch(/^\[call \S+\] said.x07 2\n.*said.x07 1$/);
  expect(await user.ok(`fn logs talk --request-id ${callId}`)).toBe('said\\x07 1');
  const detailed = await user.ok(`fn logs --name talk -d --request-id ${callId} --pod ${instance.name}`);
  expect(detailed).toMatch(new RegExp(`^\\S+ ${instance.name} stdout ${callId} said.x07 1$`));
  expect(await user.ok('env pods --name node')).toContain(instance.name);
  expect(await user.ok('fn describe --name talk')).toMatch(new RegExp(`Ready: +True.*/talk.*${instance.name}`, 's'));
  expect(parse(await user.ok('route list --function talk -o yaml'))).toMatchObject([
    { spec: { relativeurl: '/talk' } },
  ]);

  follower.child.stdout.destroy();
  await fetch(`${router}/talk?n=3`);
  expect(await follower.ended).toMatchObject({ code: 0, stderr: '' });
});

test('check passes, then fails on a pool that cannot start and names the fix', async () => {
  await user.ok('env create --name node --image ghcr.io/fission/node-env --poolsize 1 -n checked');
  const { findings } = await user.json('check -n checked');
  const names = [
    'router',
    'executor',
    'storagesvc',
    'billing-ingest',
    'mcp',
    'openwhisk',
    'console',
    'pools',
    'functions',
  ];
  expect(findings).toMatchObject(names.map((check) => ({ check, status: 'ok' })));

  await user.ok('env create --name cobol --image example.test/cobol-env -n checked');
  await user.ok('fn run-container --name web --image example.test/web -n checked');
  const { code, stdout } = await user.run('check -n checked');
  expect(code).toBe(1);
  expect(stdout).toMatch(/^failed +pools +.*"cobol".*\n +Fix: .*node-env/m);
  expect(stdout).toMatch(/^warning +functions +Function "web" is not ready \(NeedsCluster\)/m);
});

test('an archive goes up and comes back, and is kept while a package names it', async () => {
  user.write({ 'stored.js': replying("'stored'") });
  const id = await user.ok('archive upload --name stored.js');
  const url = await user.ok(`archive get-url --id ${id}`);
  expect(await user.ok(`archive download ${url}`)).toBe(replying("'stored'").trim());
  await user.ok(`pkg create --name stored --env node --deploy ${url}`);
  expect(JSON.parse(await user.ok('ar list -o json'))).toContainEqual({ id, url, packages: ['stored'] });
  expect(await user.run(`archive delete ${id}`)).toMatchObject(failing('package stored'));
  await user.ok(`archive delete ${id} --force`);
  expect(await user.run(`archive get-url ${id}`)).toMatchObject(failing('has no archive'));
});

test("completion offers the names in the line's namespace", async () => {
  await user.ok('env create -n elsewhere --name other --image node-env --poolsize 0');
  expect(await user.ok('completion words -- fn create --env n')).toBe('node');
  expect(await user.ok('completion words -- env delete -n elsewhere o')).toBe('other');
});
