import { timeTriggers } from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { eventually } from '@isomer/service/testing';
import { beforeAll, expect, test } from '@jest/globals';
import { addFunction, updateCode } from '../../support/resources.ts';
import { call, callAtOnce } from '../../support/traffic.ts';
import type { ConsoleRig } from './browser.ts';
import { confirm, MARKUP, press, rowsOf, seen, untilRows } from './pages-support.ts';

const TILL = `module.exports = async ({ request: { query } }) => {
  console.log('order ' + query.order);
  if (query.order) throw new Error('out of stock');
  return { status: 200, body: 'paid' };
};`;
const REFUSING = `module.exports = async () => (console.error('no such mailbox'), { status: 422, body: '${MARKUP}' });`;

export function historyCases(rig: ConsoleRig) {
  let client: KubeClient;
  beforeAll(async () => {
    client = await rig.namespace('calls');
    await Promise.all([addFunction(client, 'till', TILL), addFunction(client, 'mail', REFUSING)]);
  });

  test('a failed call is found among many, by filters that a reload keeps, and opened by keyboard', async () => {
    const page = await rig.open('/ns/calls/history');
    await seen(page, 'No calls yet');
    const till = `${rig.platform.url}/calls/till`;
    const headers = { 'x-fission-request-id': 'order-7' };
    const bad = await call(`${till}?order=${encodeURIComponent(MARKUP)}`, { headers });
    for (let round = 0; round < 11; round++) await callAtOnce(till, 5);
    await eventually(async () => {
      await press(page, 'Refresh');
      expect(await page.getByRole('button', { name: 'Next page' }).isVisible()).toBe(true);
    });
    await press(page, 'Next page');
    await rowsOf(page, 'Calls').getByText('500 failed').waitFor();
    await rig.audit('history');

    await page.getByLabel('Outcome').selectOption('failed');
    await page.getByLabel('Function').selectOption('till');
    await page.getByLabel('Time').selectOption('1h');
    await page.waitForURL(/\?status=failed&function=till&range=1h$/);
    await page.reload();
    await untilRows(page, 'Calls', 1);
    await page.getByLabel('Trigger').selectOption('gateway');
    await press(page, 'Clear the filters');
    for (const id of ['order-7', ` ${bad.callId.toUpperCase()}`]) {
      await page.getByRole('searchbox').fill('nothing');
      await seen(page, 'No call matches');
      await page.getByRole('searchbox').fill(id);
      await untilRows(page, 'Calls', 1);
    }

    await rowsOf(page, 'Calls').getByRole('link').press('Enter');
    expect(await page.getByRole('log').innerText()).toMatch(/order <img src=x onerror=alert\(1\)>.*out of stock/s);
    expect([page.url().endsWith(bad.callId), await page.locator('main img').count()]).toEqual([true, 0]);
    await rig.audit('call');
  });

  test('a bad filter and an unknown call say what is wrong', async () => {
    expect(await (await rig.open('/ns/calls/history?status=nope')).getByRole('alert').innerText()).toContain('status');
    await rig.open('/ns/calls/history/019b76da-a800-7c3e-9f41-2d5a8b6e0c17');
    expect(await rig.page.getByRole('alert').innerText()).toContain('019b76da');
  });

  test('dead letters are read, redriven once the code is mended, and purged', async () => {
    const init = { method: 'POST', headers: { 'x-fission-invoke-mode': 'async' }, body: MARKUP };
    for (let count = 0; count < 4; count++) await call(`${rig.platform.url}/calls/mail`, init);
    const page = await rig.open('/ns/calls/dead-letters?function=mail');
    await eventually(async () => {
      await page.reload();
      await page.getByText(/Choose all|No dead letters/).waitFor();
      expect(await rowsOf(page, 'Dead letters').count()).toBe(4);
    });
    await rowsOf(page, 'Dead letters').first().getByRole('checkbox').press('Space');
    await rig.audit('dead-letters');
    await updateCode(client, 'mail', "module.exports = async () => (console.log('sent'), { status: 200 });");
    await eventually(async () => expect((await call(`${rig.platform.url}/calls/mail`)).status).toBe(200));
    const sent = async () => (await rig.platform.logsOf('mail', 'calls')).filter(({ text }) => text === 'sent').length;

    await press(page, 'Redrive the chosen');
    await confirm(page, 'Redrive');
    await untilRows(page, 'Dead letters', 3);
    await eventually(async () => expect(await sent()).toBe(2));

    await rowsOf(page, 'Dead letters').first().getByRole('link').click();
    for (const name of ['Request body', 'Answer body']) {
      expect(await page.getByRole('region', { name }).innerText()).toBe(MARKUP);
    }
    await rig.audit('dead-letter');
    await page.getByRole('link', { name: 'Open the call' }).click();
    await seen(page, 'A call of mail');
    await page.goBack();
    await page.getByRole('link', { name: '1 attempt' }).click();
    await rowsOf(page, 'Calls').getByText('422', { exact: true }).waitFor();
    await page.goBack();
    await press(page, 'Redrive');
    await confirm(page, 'Redrive');
    await untilRows(page, 'Dead letters', 2);
    await eventually(async () => expect(await sent()).toBe(3));

    // Back leads to another filter, which a purge must not follow.
    await page.getByLabel('Function').selectOption('mail');
    await page.getByRole('link', { name: 'Asynchronous calls' }).click();
    await press(page, 'Purge all');
    await page.goBack();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    // Nor is the end of a double click a confirmation.
    await press(page, 'Purge all');
    await page.getByRole('button', { name: 'Purge for good' }).hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await confirm(page, 'Cancel');
    // Enter alone must not destroy anything.
    await press(page, 'Purge all');
    await page.keyboard.press('Enter');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    await press(page, 'Purge all');
    await confirm(page, 'Purge for good');
    await seen(page, 'Purged 2 dead letters.');
    await seen(page, 'No dead letters');
  });

  test("a schedule's dead letters have a tab of their own, and are redriven all at once", async () => {
    await addFunction(client, 'report', REFUSING);
    const tick = { namespace: 'calls', name: 'tick' };
    await client.create(timeTriggers, {
      metadata: tick,
      spec: { cron: '@every 1s', functionref: { type: 'name', name: 'report' } },
    });
    const page = await rig.open('/ns/calls/dead-letters');
    await page.getByRole('link', { name: 'Schedules' }).click();
    await rowsOf(page, 'Dead letters').getByRole('link', { name: 'tick' }).first().click();
    expect(await page.getByRole('region', { name: 'Answer body' }).innerText()).toBe(MARKUP);
    await client.patch(timeTriggers, tick, { spec: { cron: '@yearly' } });
    await updateCode(client, 'report', 'module.exports = async () => ({ status: 200 });');
    await eventually(async () => expect((await call(`${rig.platform.url}/calls/report`)).status).toBe(200));
    await page.goBack();
    await press(page, 'Redrive all');
    await confirm(page, 'Redrive');
    await seen(page, /Redrove [1-9]/);
    await seen(page, 'No dead letters');
  });
}
