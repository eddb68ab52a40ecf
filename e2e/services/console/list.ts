import { functions, packages } from '@isomer/api';
import { expect, test } from '@jest/globals';
import { addFunction } from '../../support/resources.ts';
import { call } from '../../support/traffic.ts';
import type { ConsoleRig } from './browser.ts';
import { afterPolling, textsBecome } from './waiting.ts';

const HELLO = 'module.exports = ({ request }) => ({ status: Number(request.query.status ?? 200) })';
const COUNT = process.env.ISOMER_TEST_SHORT ? 100 : 1000;
const ALL = COUNT.toLocaleString('en');

export function listCases(rig: ConsoleRig) {
  test('shows each function’s state, route and calls, and why one has failed', async () => {
    const client = await rig.namespace('listed');
    await Promise.all(['busy', 'orphan', 'quiet'].map((name) => addFunction(client, name, HELLO)));
    await client.delete(packages, { name: 'orphan', namespace: 'listed' });
    for (const status of [200, 200, 500]) await call(`${rig.platform.url}/listed/busy?status=${status}`);

    const page = await rig.open('/ns/listed/functions');
    const cells = (name: string) => page.getByRole('row', { name }).getByRole('cell').allInnerTexts();
    await afterPolling(page, async () => {
      expect(await cells('busy')).toEqual(['busy', 'Running', '/listed/busy', 'node', '1', '3', '1']);
      expect((await cells('quiet'))[1]).toBe('Idle');
      expect((await cells('orphan')).slice(0, 2)).toEqual([expect.stringMatching(/^orphan\s.*package/is), 'Failed']);
    });
    await page.getByRole('slider', { name: 'Latency' }).waitFor();
    await rig.audit('functions');

    await page.getByRole('radio', { name: 'Failed 1' }).check();
    await textsBecome(page.locator('tbody').getByRole('link'), ['orphan']);
    await page.getByRole('cell', { name: 'node' }).click();
    expect(await page.getByRole('alert').innerText()).toMatch(/package "orphan"/i);
  });

  test(`holds one page of ${ALL} functions, and searches and sorts them all`, async () => {
    const client = await rig.namespace('many');
    const { spec } = await addFunction(client, 'fn-1', HELLO);
    const numbers = Array.from({ length: COUNT - 1 }, (_, index) => index + 2).values();
    const add = async () => {
      for (const n of numbers)
        await client.create(functions, { metadata: { name: `fn-${n}`, namespace: 'many' }, spec });
    };
    await Promise.all(Array.from({ length: 16 }, add));

    const page = await rig.open('/ns/many/functions');
    const names = page.locator('tbody .row-link');
    await page.getByText(`1–50 of ${ALL}`).waitFor();
    expect(await names.count()).toBe(50);
    await page.getByRole('button', { name: 'Next page' }).click();
    await page.getByText(`51–100 of ${ALL}`).waitFor();

    await page.getByRole('searchbox').fill('fn');
    await page.getByRole('searchbox').fill('');
    await page.getByText(`1–50 of ${ALL}`).waitFor();
    await page.getByRole('button', { name: 'Next page' }).click();

    const byName = page.getByRole('button', { name: 'Name', exact: true });
    await byName.click();
    await byName.click();
    await page.getByText(`1–50 of ${ALL}`).waitFor();
    expect((await names.allInnerTexts()).slice(0, 2)).toEqual([`fn-${COUNT}`, `fn-${COUNT - 1}`]);

    await page.getByRole('searchbox').fill(`NODE fn-${COUNT / 10}`);
    await textsBecome(names, [`fn-${COUNT}`, `fn-${COUNT / 10}`]);
    await page.getByRole('searchbox').fill('(.*');
    await page.getByText('No function matches').waitFor();
  }, 120_000);
}
