import { readFile } from 'node:fs/promises';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { addFunction } from '../../support/resources.ts';
import type { ConsoleRig } from './browser.ts';
import { startTokenConsole } from './token-console.ts';
import { getsFocus } from './waiting.ts';

const heading = (page, name: string) => page.getByRole('heading', { level: 1, name });

export function signInCases(rig: ConsoleRig) {
  test('a link signs in once it is good, leaves the address, and every tab follows a sign-out', async () => {
    const page = await rig.visitor();
    await page.goto(`${rig.url}/ns/default/functions?q=kept#code=stale`);
    expect(await page.getByRole('alert').innerText()).toMatch(/no longer signs in.*Get another with isomer console/s);
    await rig.audit('sign-in-code', page);

    await page.goto(page.url() + new URL(await rig.signInLink()).hash);
    await heading(page, 'Functions').waitFor();
    expect(page.url()).toBe(`${rig.url}/ns/default/functions?q=kept`);

    const other = await page.context().newPage();
    await other.goto(`${rig.url}/#code=stale`);
    await other.getByRole('button', { name: 'Sign out' }).click();
    await getsFocus(heading(other, 'Sign in'));
    await page.getByText('Your session has ended.').waitFor();
  });

  describe('as on a cluster', () => {
    let url: string;
    beforeAll(async () => {
      url = await startTokenConsole(rig.platform);
    });

    test('a pasted token leads to the page that was asked for, which says how to turn on what is off', async () => {
      await addFunction(await rig.namespace('pasted'), 'unmetered', 'module.exports = () => ({})');
      const page = await rig.visitor(url);
      await page.goto(`${url}/ns/pasted/functions/unmetered`);
      const field = page.getByLabel('Kubernetes token');
      await field.fill('wrong');
      await field.press('Enter');
      await page.getByRole('alert').getByText('does not accept this token').waitFor();
      await rig.audit('sign-in-token', page);

      const token = await rig.platform.client.bearerToken();
      await field.fill(token);
      await field.press('Enter');
      await heading(page, 'unmetered').waitFor();
      await page.getByText(/billing\.enabled/).waitFor();
      expect(await page.evaluate(() => JSON.stringify([localStorage, document.cookie]))).not.toContain(token);

      await page.context().clearCookies();
      await page.getByRole('link', { name: 'Logs' }).click();
      await page.getByText('Your session has ended.').waitFor();
    });

    test('of a kubeconfig file, only the token is sent', async () => {
      const page = await rig.visitor(url);
      await page.goto(url);
      const choose = async (buffer: Buffer) => {
        const chooser = page.waitForEvent('filechooser');
        await page.getByRole('button', { name: 'Choose a kubeconfig file' }).click();
        await (await chooser).setFiles({ name: 'config', mimeType: 'text/plain', buffer });
      };
      await choose(Buffer.from('contexts: [{name: a, context: {user: a}}]\nusers: [{name: a, user: {exec: {}}}]'));
      await page.getByRole('alert').getByText('holds no token').waitFor();

      await choose(await readFile(rig.platform.record.kubeconfig));
      await page.getByLabel('Context').waitFor();
      const sent = page.waitForRequest((request) => request.method() === 'POST');
      await page.getByRole('button', { name: 'Sign in' }).click();
      const { token, namespace: _, ...rest } = (await sent).postDataJSON();
      expect([token, rest]).toEqual([await rig.platform.client.bearerToken(), {}]);
      await heading(page, 'Functions').waitFor();
    });
  });
}
