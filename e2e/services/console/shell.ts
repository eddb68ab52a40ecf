import { createServer } from 'node:http';
import { expect, test } from '@jest/globals';
import { addFunction } from '../../support/resources.ts';
import type { ConsoleRig } from './browser.ts';
import { afterPolling, getsFocus, setHidden, textsBecome } from './waiting.ts';

export function shellCases(rig: ConsoleRig) {
  test('the keyboard skips the menu, changes namespace, opens a function and goes back', async () => {
    const page = await rig.open('/ns/default/functions');
    await addFunction(await rig.namespace('keyboard'), 'typed', 'module.exports = () => ({})');
    const title = page.getByRole('heading', { level: 1 });
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };

    await press('Tab');
    await getsFocus(page.getByRole('button', { name: 'Skip to the content' }));
    expect(await page.locator(':focus').evaluate((skip) => skip.getBoundingClientRect().top)).toBeGreaterThan(0);
    await press('Enter');
    await getsFocus(title);

    await page.getByRole('combobox', { name: 'Namespace' }).fill('KEYB');
    await textsBecome(page.getByRole('option'), ['keyboard', 'Open “keyb”']);
    await press('ArrowDown', 'ArrowUp', 'Enter');
    await page.getByRole('link', { name: 'typed' }).waitFor();
    await getsFocus(title);
    expect(await page.title()).toBe('Functions · keyboard · Isomer');

    await press('/', 't', 'y');
    await page.getByRole('link', { name: 'typed' }).press('Enter');
    await getsFocus(title.getByText('typed'));
    await page.goBack();
    expect(await page.getByRole('searchbox').inputValue()).toBe('ty');

    await page.goto(rig.url);
    await page.waitForURL('**/ns/keyboard/functions');
  });

  test('a phone has the sections in a menu, and a chosen theme outlasts a reload', async () => {
    const page = await rig.visitor(rig.url, { viewport: { width: 375, height: 740 }, colorScheme: 'dark' });
    await page.goto(await rig.signInLink());
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await page.getByRole('button', { name: 'Menu' }).click();
    const dark = await background();
    await page.getByRole('button', { name: 'Change to light' }).click();
    await page.getByRole('link', { name: 'History' }).click();
    await page.getByRole('navigation', { name: 'Sections' }).waitFor({ state: 'hidden' });
    await page.reload();
    await page.getByRole('heading', { name: 'History' }).waitFor();
    expect([dark, await background()]).toEqual(['rgb(15, 17, 21)', 'rgb(247, 248, 250)']);
  });

  test('an address that names nothing says so', async () => {
    for (const path of ['/nowhere', '/ns/Not_One/functions']) {
      await (await rig.open(path)).getByText('There is nothing at this address').waitFor();
    }
    const page = await rig.open('/ns/default/functions/missing');
    expect(await page.getByRole('alert').innerText()).toContain('"missing"');
  });

  test('a namespace that does not exist does not look empty, and its page appears once it does', async () => {
    const missing = 'There is no namespace “unborn”';
    const usage = await rig.open('/ns/unborn/usage');
    await usage.getByText(missing).waitFor();
    await usage.getByRole('heading', { name: 'Usage and invoices' }).waitFor();

    const page = await rig.open('/ns/unborn/functions');
    await page.getByText(missing).waitFor();
    const empty = page.getByText('No functions in unborn yet');
    expect(await empty.count()).toBe(0);
    await rig.namespace('unborn');
    await afterPolling(page, async () => expect(await empty.count()).toBe(1));
  });

  test('a hidden tab asks nothing, and a page keeps its data through an outage', async () => {
    const client = await rig.namespace('polled');
    const page = await rig.open('/ns/polled/functions');
    await page.getByText('isomer deploy hello.js -n polled').waitFor();
    await rig.audit('functions-empty');

    await setHidden(page, true);
    await page.evaluate(() => {
      const { fetch } = window;
      window.asked = 0;
      window.fetch = (...args) => ++window.asked && fetch(...args);
    });
    await addFunction(client, 'late', 'module.exports = () => ({})');
    await page.clock.runFor(60_000);
    expect(await page.evaluate(() => window.asked)).toBe(0);
    await setHidden(page, false);
    await page.getByRole('link', { name: 'late' }).waitFor();

    await page.route('**/functions', (route) => route.abort());
    await afterPolling(page, async () => expect(await page.getByText('may be out of date').count()).toBe(1));
    expect(await page.getByRole('link', { name: 'late' }).count()).toBe(1);
    await page.unroute('**/functions');
    await page.getByRole('button', { name: 'Try again' }).dispatchEvent('click');
    await page.getByText('may be out of date').waitFor({ state: 'detached' });
  });

  test('the content policy stops markup and other origins, and these tests notice', async () => {
    let requests = 0;
    await using neighbour = createServer((_, response) => response.end(String(++requests)));
    await new Promise<void>((listening) => neighbour.listen(0, '127.0.0.1', listening));
    const page = await rig.open('/nowhere');
    await expect(page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<b></b>'))).rejects.toThrow(
      'TrustedHTML',
    );
    await expect(
      page.evaluate((port) => fetch(`http://127.0.0.1:${port}`), neighbour.address().port),
    ).rejects.toThrow();
    await page.evaluate(() => document.body.setAttribute('style', 'color: red'));
    expect(rig.takeFaults().join('\n')).toMatch(/TrustedHTML.*connect-src.*style-src/s);
    expect(requests).toBe(0);
  });
}
