import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { tenants } from '@isomer/api';
import { deriveKey, signRequest } from '@isomer/hmac-auth';
import { INVOICES_PATH, PLANS_PATH } from '@isomer/protocol/billing-api';
import { CallBlock } from '@isomer/protocol/call-block';
import { mintCallId } from '@isomer/protocol/call-id';
import { BATCH_CONTENT_TYPE, BATCHES_PATH, BILLING_SERVICE } from '@isomer/protocol/usage';
import { encodeBatch } from '@isomer/protocol/usage-batch';
import { eventually } from '@isomer/service/testing';
import { beforeAll, expect, test } from '@jest/globals';
import { BillingClient } from '../../support/billing-client.ts';
import { addFunction } from '../../support/resources.ts';
import { call } from '../../support/traffic.ts';
import type { ConsoleRig } from './browser.ts';
import { badgeOf, confirm, MARKUP, press, refusalOf, rowsOf, seen } from './pages-support.ts';

const namespace = 'acme';
/** A call costs 400.10, so that three come to more than a thousand, with cents. */
const PLAN = 'name: pro\ncurrency: EUR\nperMillionCalls: 400_100_000\n';
const LONG_AGO = Date.now() - 70 * 86_400_000;

/** As from a router whose spool was cut off, so that there is a month to close. */
async function reportOldCall({ platform: { record } }: ConsoleRig) {
  const block = new CallBlock();
  const measures = { waitMs: 0, runMs: 4000, memoryMb: 256, status: 200, bytesIn: 0, bytesOut: 0 };
  block.add({ id: mintCallId(LONG_AGO), ...measures, isCold: false, isBilled: true, isRunning: false });
  const source = { namespace, function: 'till', version: 'v', trigger: 'http', triggerName: '' };
  const body = encodeBatch({ spool: 'late', sequence: 1, calls: [{ source, block }], warm: [], logs: [] });
  const master = (await readFile(join(dirname(record.kubeconfig), 'master-key'), 'utf8')).trim();
  const key = deriveKey(master, BILLING_SERVICE);
  const bodySha256 = createHash('sha256').update(body).digest('hex');
  const headers = {
    'content-type': BATCH_CONTENT_TYPE,
    ...signRequest(key, { method: 'POST', uri: BATCHES_PATH, bodySha256 }),
  };
  expect((await call(record.billingUrl + BATCHES_PATH, { method: 'POST', headers, body })).status).toBe(204);
}

export function billingCases(rig: ConsoleRig) {
  let billing: BillingClient;
  const till = () => call(`${rig.platform.url}/${namespace}/till`);

  beforeAll(async () => {
    const { record, client: administrator } = rig.platform;
    billing = new BillingClient(record.billingUrl, () => administrator.bearerToken());
    await billing.json(PLANS_PATH, { method: 'POST', body: PLAN });
    const client = await rig.namespace(namespace);
    const settings = { plan: 'pro', customerReference: MARKUP, budget: { amount: '1500' } };
    await administrator.create(tenants, {
      metadata: { name: 'acme-corp' },
      spec: { namespace, trusted: true, billing: settings, quotas: { functions: 4, instances: 5, storedBytes: '1Gi' } },
    });
    await addFunction(client, 'till', "module.exports = async () => ({ status: 200, body: 'paid' });");
    for (let count = 0; count < 3; count++) expect((await till()).status).toBe(200);
    await eventually(async () => {
      const { invoices } = await billing.json(`${INVOICES_PATH}/draft?namespace=${namespace}`);
      expect(invoices).toMatchObject([{ total: '1200.30' }]);
    });
  });

  test('usage, the draft and an issued invoice show exact sums', async () => {
    await reportOldCall(rig);
    await billing.json(`${INVOICES_PATH}/close`, { method: 'POST' });
    const page = await rig.open(`/ns/${namespace}/usage`);
    expect(await rowsOf(page, 'Usage by function').first().innerText()).toMatch(/^till\s+3\s.*\s1,200\.30 EUR$/s);
    await rig.audit('usage');
    const period = new Date(LONG_AGO).toISOString().slice(0, 7);
    await page.getByLabel('Month').selectOption(period);
    await page.waitForURL(new RegExp(`period=${period}$`));
    await seen(page, '400.10 EUR');

    await page.getByRole('link', { name: 'Invoices', exact: true }).click();
    await seen(page, 'Total without tax 1,200.30 EUR');
    await rig.audit('invoices');
    await rowsOf(page, 'Invoices').getByRole('link').click();
    await seen(page, 'Total without tax 400.10 EUR');
    await seen(page, MARKUP);
    await page.emulateMedia({ media: 'print' });
    expect(await page.locator('body').innerText()).toMatch(/^Invoice\s+INV-\d+.*400\.10 EUR$/s);
  });

  test("an operator sees a tenant's quotas, changes them, and suspends it", async () => {
    const page = await rig.open('/tenants?q=acme');
    expect(await rowsOf(page, 'Tenants').innerText()).toMatch(/pro\s+1,200\.30 EUR\s+80% of 1,500/);

    await rowsOf(page, 'Tenants').getByRole('link').click();
    expect(await rowsOf(page, 'Quotas').filter({ hasText: 'Functions' }).innerText()).toMatch(/1\s+4$/);
    await rig.audit('tenant');

    await press(page, 'Edit the quotas');
    const field = (name: string) => page.getByRole('textbox', { name });
    await field('Stored data').fill('512');
    expect(await refusalOf(page, 'Save')).toContain('with its unit');
    await field('Stored data').fill('');
    await field('Calls a minute').fill(' 600 ');
    await confirm(page, 'Save');
    const { spec } = await rig.platform.client.get(tenants, { name: 'acme-corp' });
    expect(spec.quotas).toEqual({ callsPerMinute: 600, functions: 4, instances: 5 });

    for (const [verb, state, status] of [
      ['Suspend', 'Suspended', 403],
      ['Resume', 'Enabled', 200],
    ] as const) {
      await press(page, verb);
      await confirm(page, verb);
      await badgeOf(page, state);
      await eventually(async () => expect((await till()).status).toBe(status));
    }
  });
}
