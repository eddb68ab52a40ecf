// The console's server on a real platform. Its pages are tested in a browser, in e2e/services.
import { randomBytes } from 'node:crypto';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { ConsoleClient } from '../support/console-client.ts';
import { replying, User } from './cli-support.ts';

const user = new User();
const HOME = '/namespaces/default';
const APP = `module.exports = async ({ request, response }) => {
  const { as } = request.query;
  if (as === 'page') return { status: 500, headers: { 'content-type': 'text/html', 'set-cookie': 'a=b' }, body: '<script>1</script>' };
  if (as === 'bytes') return { status: 200, body: Buffer.alloc(3e6, 255) };
  return { status: 200, body: { url: request.url, headers: request.headers, body: request.body } };
};`;
let platform;
let web: ConsoleClient;

beforeAll(async () => {
  platform = await user.up();
  user.write({
    'app/index.js': APP,
    'app/blob.bin': randomBytes(300_000),
    'app/lib/long é.txt': '€'.repeat(200_000),
    'old.js': replying(`'old'`),
  });
  const [status] = await Promise.all([user.json('status'), user.ok('deploy app'), user.ok('deploy old.js --private')]);
  web = await ConsoleClient.following(status.consoleUrl);
}, 120_000);
afterAll(() => user.leave());

test('a journal gets the link without its code, and the page has the content policy', async () => {
  expect(platform.output.stdout).toContain(` ${web.origin} `);
  expect(platform.output.stdout).not.toContain('#code=');
  const page = await fetch(`${web.origin}/ns/default/functions`);
  expect(await page.text()).toContain('/assets/');
  expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none';.* script-src 'self';/);
  expect((await new ConsoleClient(web.origin).refusal(`${HOME}/functions`)).status).toBe(401);
});

test('code is read from an uploaded zip and from a lone file, within bounds', async () => {
  const code = `${HOME}/functions/app/code`;
  const { files, entry } = await web.ok(code);
  expect([entry, ...files.map(({ path }) => path)]).toEqual(['index.js', 'blob.bin', 'index.js', 'lib/long é.txt']);
  expect(await web.ok(`${code}/file?path=index.js`)).toMatchObject({ text: APP, isTruncated: false });
  expect(await web.ok(`${code}/file?path=blob.bin`)).toEqual({ path: 'blob.bin', size: 300_000, isTruncated: false });
  const long = await web.ok(`${code}/file?path=lib/long é.txt`);
  expect(long).toMatchObject({ text: '€'.repeat(174_762), size: 600_000, isTruncated: true });
  expect((await web.refusal(`${code}/file?path=../archive`)).status).toBe(404);
  expect(await web.refusal(`${code}?archive=source`)).toMatchObject({ status: 422, code: 'NO_CODE' });
  expect((await web.ok(`${HOME}/functions/old/code/file?path=old.js`)).text).toBe(replying(`'old'`));
});

test("a function's answer is only ever a value, and is counted in its series", async () => {
  const path = `${HOME}/functions/app/test`;
  const headers = [['Content-Type', 'text/plain']];
  const echo = JSON.parse((await web.ok(path, { method: 'post', path: 'a b?c=é', headers, body: 'é' })).body.text);
  expect(echo).toMatchObject({ url: '/a%20b?c=%C3%A9', body: 'é' });
  expect(Object.keys(echo.headers).filter((name) => /^(cookie|x-csrf-token|x-isomer-token)$/.test(name))).toEqual([]);

  const response = await web.send(path, { method: 'GET', path: '?as=page' });
  expect([response.status, response.headers.get('content-type'), response.headers.get('set-cookie')]).toEqual([
    200,
    'application/json',
    null,
  ]);
  const failed = await response.json();
  expect(failed).toMatchObject({ status: 500, body: { text: '<script>1</script>' }, isFromPlatform: false });
  expect((await web.ok(`${HOME}/history?function=old`)).activations).toEqual([]);

  const { body } = await web.ok(path, { method: 'GET', path: '?as=bytes' });
  expect([Buffer.from(body.base64, 'base64').length, body.size, body.isTruncated]).toEqual([2 ** 20, 3e6, true]);
  await eventually(async () => {
    const { total, points } = await web.ok(`${HOME}/series?range=15m&function=app`);
    expect([total.calls, points.length, total.errors > 0]).toEqual([3, 90, true]);
  });
  expect((await web.ok(`${HOME}/functions`)).functions).toMatchObject([
    { name: 'app', state: 'running', calls: 3, paths: ['/app'] },
    { name: 'old', calls: 0, paths: [] },
  ]);
});

test('a canary between two functions is rolled back', async () => {
  await user.ok('route create --name split --url /split --function old --weight 100 --function app --weight 0');
  await user.ok('canary create trial --httptrigger split --oldfn old --newfn app --interval 1h');
  const canaries = async () => (await web.ok(`${HOME}/releases?function=app`)).canaries;
  expect(await canaries()).toMatchObject([{ status: 'running', progress: { weight: 20 } }]);
  expect(await web.ok(`${HOME}/canaries/trial/rollback`, {})).toEqual({ to: 'old' });
  await eventually(async () =>
    expect(await canaries()).toMatchObject([{ status: 'aborted', progress: { weight: 0 } }]),
  );
  expect((await web.ok(`${HOME}/functions/old`)).routes.value).toMatchObject([{ path: '/split', weight: 100 }]);
});

test('for a kubeconfig, the command serves the console itself until it is stopped', async () => {
  const served = user.start(`console --kubeconfig ${user.home}/kubeconfig`);
  await eventually(() => expect(served.output.stdout).toContain('#code='));
  const own = await ConsoleClient.following(served.output.stdout.trim());
  expect(own.origin).not.toBe(web.origin);
  expect((await own.ok(`${HOME}/functions/app/code`)).entry).toBe('index.js');
  served.child.kill('SIGINT');
  expect((await served.ended).code).toBe(0);
});

test('a followed log does not hold up a stop, and the session outlasts a restart without billing', async () => {
  const log = await web.send(`${HOME}/functions/app/logs/follow`);
  platform.child.kill();
  await log.text();
  expect(await platform.ended).toMatchObject({ code: 0, stderr: expect.not.stringContaining('request failed') });
  await user.up('', { variables: { BILLING_ENABLED: 'false' } });
  expect((await web.ok(`${HOME}/functions`)).functions[0]).not.toHaveProperty('calls');
  expect(await web.refusal(`${HOME}/series`)).toMatchObject({
    code: 'TURNED_OFF',
    hint: expect.stringContaining('BILLING_ENABLED'),
  });

  const link = await user.ok('console -n shop');
  expect(link).toContain(`${web.origin}/ns/shop/functions#code=`);
  expect(await (await ConsoleClient.following(link)).ok('/session')).toMatchObject({ platform: 'standalone' });
}, 120_000);
