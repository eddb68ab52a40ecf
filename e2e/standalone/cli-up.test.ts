import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { replying, textAt, User } from './cli-support.ts';

let user: User;
beforeEach(() => {
  user = new User();
  user.write({ 'hello.js': replying("'hello'") });
});
afterEach(() => user.leave());

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'] as const)(
  'up says what runs where, and stops cleanly on %s',
  async (signal) => {
    const { child, url, output, ended } = await user.up('', { variables: { ISOMER_COMMAND: './dev isomer' } });
    expect(await user.json('status')).toMatchObject({ target: 'standalone', pid: child.pid, routerUrl: url });
    expect(output.stdout).toContain(join(user.home, 'kubeconfig'));
    expect(output.stdout).toContain('./dev isomer deploy examples/hello.js');

    child.kill(signal);
    expect((await ended).code).toBe(0);
    expect(existsSync(join(user.home, 'platform.json'))).toBe(false);
    expect(await user.run('status')).toMatchObject({ code: 1, stderr: expect.stringContaining('is not running') });
  },
);

test('platforms run side by side, but share neither a data directory nor a port', async () => {
  const first = await user.up();
  const second = await user.up('--data-dir other --gateway');
  expect(second.output.stdout).toContain(`isomer deploy hello.js --data-dir ${join(user.folder, 'other')}`);
  expect(await user.ok('deploy hello.js', { variables: { ISOMER_HOME: 'other' } })).toBe(`${second.url}/hello`);
  expect(await textAt(`${second.url}/v1/hello`)).toBe('hello');
  expect(await user.json('fn list')).toEqual([]);

  expect(await user.run('up --port 0')).toMatchObject({ code: 1, stderr: expect.stringContaining('already running') });
  const samePort = await user.run(`up --data-dir third --port ${new URL(first.url).port}`);
  expect(samePort).toMatchObject({ code: 1, stderr: expect.stringContaining('--port') });
});

test('a kubeconfig is used when no platform runs here, and a change to its cluster is announced', async () => {
  const { url } = await user.up('--data-dir remote');
  const variables = { KUBECONFIG: join(user.folder, 'remote/kubeconfig') };
  const deployed = await user.run('deploy hello.js -v 0', { variables });
  expect(deployed).toMatchObject({
    code: 0,
    stdout: `${url}/hello\n`,
    stderr: expect.stringMatching(/^Target: the cluster /),
  });
  expect(await user.run('fn test --name hello -v 0', { variables })).toEqual({ code: 0, stdout: 'hello', stderr: '' });

  const status = await user.ok('status -o json --kubeconfig remote/kubeconfig', {
    variables: { FISSION_ROUTER_URL: 'router.test/' },
  });
  expect(JSON.parse(status)).toMatchObject({ target: 'cluster', routerUrl: 'http://router.test' });
  expect((await user.run('fn list --data-dir empty', { variables })).stderr).toContain('is not running');
  expect((await user.run('fn list --kube-context nope', { variables })).stderr).toContain('no context "nope"');
});

test('token create logs in to a router that requires a token', async () => {
  const { url } = await user.up('', {
    variables: { AUTHENTICATION_ENABLED: 'true', AUTH_PASSWORD: 'right', JWT_SIGNING_KEY: 'k'.repeat(32) },
  });
  const token = await user.ok('token create --username admin --password right');
  expect((await fetch(`${url}/_version`, { headers: { authorization: `Bearer ${token}` } })).status).toBe(200);
  const versions = JSON.parse(await user.ok('version -o json', { variables: { FISSION_AUTH_TOKEN: token } }));
  expect(versions.server).toBe(versions.client);
  const refused = await user.run('token create --username admin --password wrong');
  expect(refused).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('401') });
});
