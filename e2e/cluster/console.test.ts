// The chart's console, which has no rights but those of whoever signs in.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { beforeAll, expect, jest, test } from '@jest/globals';
import { ConsoleClient } from '../support/console-client.ts';
import { eventually } from '../support/patience.ts';
import { CLI } from '../support/platform.ts';
import { QUICK_START } from '../support/quick-start.ts';
import { kubectl, serviceUrl } from './support/index.ts';
import { useTenants } from './support/tenants.ts';

jest.setTimeout(180_000);

const [tenant] = useTenants('web');
const home = `/namespaces/${tenant.name}`;
let url: string;

beforeAll(async () => {
  [url] = await Promise.all([serviceUrl('console'), tenant.onboard()]);
  await tenant.deploy();
});

test("a tenant's token opens its own namespace, and nothing else", async () => {
  const web = new ConsoleClient(url);
  await expect(web.signIn({ token: `${tenant.token}x` })).rejects.toThrow('401 BAD_CREDENTIALS');
  expect(await web.signIn({ token: tenant.token })).toMatchObject({ namespaces: [tenant.name], isOperator: false });
  expect(await (await fetch(url)).text()).toContain('/assets/');

  const { callId, status } = await web.ok(`${home}/functions/app/test`, { method: 'GET', path: '/?who=console' });
  expect(status).toBe(200);
  expect((await web.ok(`${home}/functions`)).functions).toMatchObject([{ name: 'app', instances: 1 }]);
  expect((await web.ok(`${home}/functions/app/code`)).entry).toBe('index.js');
  await eventually(async () => {
    expect(JSON.stringify(await web.ok(`${home}/functions/app/logs`))).toContain('asked by console');
    expect((await web.ok(`${home}/series?function=app`)).total.calls).toBeGreaterThan(0);
  });

  for (const page of ['functions', 'series', 'history', 'dead-letters', 'releases', 'workflows', 'usage', 'access']) {
    await web.ok(`${home}/${page}`);
    expect([page, (await web.refusal(`/namespaces/default/${page}`)).status]).toEqual([page, 403]);
  }
  for (const path of ['/namespaces/default/functions/app/logs', `/namespaces/default/history/${callId}`, '/tenants']) {
    expect([path, (await web.refusal(path)).status]).toEqual([path, 403]);
  }
});

test('an operator sees the tenants, and is signed out when their account goes', async () => {
  const binding = `console-${tenant.name}`;
  await tenant.namespace.kubectl('create', 'serviceaccount', 'operator');
  await kubectl(
    'create',
    'clusterrolebinding',
    binding,
    '--clusterrole=cluster-admin',
    `--serviceaccount=${tenant.name}:operator`,
  );
  try {
    const web = new ConsoleClient(url);
    const token = await tenant.namespace.kubectl('create', 'token', 'operator');
    const session = await eventually(async () => {
      const signedIn = await web.signIn({ token });
      expect(signedIn.isOperator).toBe(true);
      return signedIn;
    });
    expect(session.namespaces).toEqual(expect.arrayContaining(['default', tenant.name]));
    expect(JSON.stringify(await web.ok('/tenants'))).toContain(tenant.name);
    await tenant.namespace.kubectl('delete', 'serviceaccount', 'operator');
    await eventually(async () =>
      expect(await web.refusal('/tenants')).toMatchObject({ status: 401, code: 'SIGNED_OUT' }),
    );
  } finally {
    await kubectl('delete', 'clusterrolebinding', binding);
  }
});

test("`isomer console` serves it on this machine, through the relay, with the tenant's kubeconfig", async () => {
  const env = { PATH: process.env.PATH, HOME: tenant.folder, KUBECONFIG: `${tenant.folder}/kubeconfig` };
  const child = spawn(process.execPath, [...QUICK_START, CLI, 'console'], { env, stdio: ['ignore', 'pipe', 'ignore'] });
  const ended = once(child, 'close');
  try {
    const [link] = await Promise.race([once(child.stdout, 'data'), ended]);
    const web = await ConsoleClient.following(String(link).trim());
    expect(await web.ok('/session')).toMatchObject({ namespaces: [tenant.name], isOperator: false });
    expect((await web.ok(`${home}/functions/app/code/file?path=index.js`)).text).toContain('module.exports');
    expect((await web.ok(`${home}/functions/app`)).instances).toHaveProperty('value');
  } finally {
    child.kill();
  }
  expect(await ended).toEqual([0, null]);
});
