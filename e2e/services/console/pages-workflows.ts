import type { KubeClient } from '@isomer/controller';
import { eventually } from '@isomer/service/testing';
import { beforeAll, expect, test } from '@jest/globals';
import { addFunction, addRun, addWorkflow, updateCode } from '../../support/resources.ts';
import { call } from '../../support/traffic.ts';
import type { ConsoleRig } from './browser.ts';
import { badgeOf, confirm, MARKUP, press, refusalOf, rowsOf, seen, untilRows } from './pages-support.ts';

const stepsThat = (edition: string, shipping: string) => `module.exports = async ({ request }) =>
  request.headers['x-isomer-workflow-state'] === 'ship' ? ${shipping} : { status: 200, body: { cents: 90000, edition: '${edition}' } };`;

const task = (rest: object) => ({ type: 'Task', function: { name: 'step' }, ...rest });
const branch = (name: string) => ({ startAt: name, states: { [name]: task({ end: true }) } });
const ORDER = {
  startAt: 'check',
  states: {
    check: { type: 'Parallel', branches: [branch('price'), branch('stock')], resultPath: '$.checks', next: 'is-large' },
    'is-large': {
      type: 'Choice',
      choices: [{ variable: '$.checks[0].cents', numericGreaterThan: 50_000, next: 'approve' }],
      default: 'ship',
    },
    approve: {
      type: 'Task',
      callback: { timeout: '1h' },
      resultPath: '$.approval',
      catch: [{ errorType: 'Rejected', next: 'rejected' }],
      next: 'ship',
    },
    ship: task({ resultPath: '$.shipment', end: true }),
    rejected: { type: 'Fail' },
  },
};

export function workflowCases(rig: ConsoleRig) {
  let client: KubeClient;
  const state = (name: string) => rig.page.getByRole('link', { name: new RegExp(`^${name.replace(':', ' .*:')}$`) });

  beforeAll(async () => {
    client = await rig.namespace('orders');
    await addFunction(client, 'step', stepsThat('broken', `{ status: 500, body: '${MARKUP}' }`), { requestsPerPod: 5 });
    await addWorkflow(client, 'order', ORDER);
  });

  test('a run is started, answered, fails and is resumed, and its graph follows', async () => {
    const page = await rig.open('/ns/orders/workflows');
    await rowsOf(page, 'Workflows').getByRole('link').click();
    await press(page, 'Start a run');
    await page.getByLabel('Input, as JSON').fill('{"id": 12345678901234567890}');
    expect(await refusalOf(page, 'Start')).toContain('too large to keep exactly');
    await page.getByLabel('Input, as JSON').fill(JSON.stringify({ note: MARKUP }));
    await confirm(page, 'Start');
    for (const name of ['approve: Waiting', 'price: Done', 'is-large: Done', 'ship: Not reached'])
      await state(name).waitFor();

    await press(page, 'Answer approve');
    await page.getByLabel('Result, as JSON').fill('{"approved": true}');
    await confirm(page, 'Send the answer');
    await state('ship: Failed').press('Enter');
    await page.waitForURL(/\?state=/);
    await page.reload();
    expect(await page.getByRole('region', { name: 'Fission.FunctionError' }).innerText()).toContain(MARKUP);
    expect(await page.locator('main img').count()).toBe(0);
    await rig.audit('run-failed');

    await updateCode(client, 'step', stepsThat('mended', "{ status: 200, body: { to: 'CH' } }"));
    await eventually(async () => expect((await call(`${rig.platform.url}/orders/step`)).text).toContain('mended'));
    await press(page, 'Resume');
    await confirm(page, 'Resume');
    await badgeOf(page, 'Succeeded');
    const output = JSON.parse(await page.getByRole('region', { name: 'Output' }).innerText());
    expect(output).toMatchObject({ note: MARKUP, approval: { approved: true }, shipment: { to: 'CH' } });
  });

  test('one run is rejected and another cancelled, and the list is filtered by phase', async () => {
    await addRun(client, 'refused', 'order', {});
    const page = await rig.open('/ns/orders/workflows/order/runs/refused');
    await press(page, 'Answer approve');
    await page.getByLabel('With an error').check();
    await page.getByLabel("The error's name").fill('');
    expect(await refusalOf(page, 'Send the answer')).toContain('must not be empty');
    await page.getByLabel("The error's name").fill('Rejected');
    await confirm(page, 'Send the answer');
    await state('rejected: Failed').waitFor();

    await page.getByRole('link', { name: 'order', exact: true }).click();
    await press(page, 'Start a run');
    await confirm(page, 'Start');
    await state('approve: Waiting').waitFor();
    await press(page, 'Cancel the run');
    await confirm(page, 'End the run');
    await state('approve: Stopped').waitFor();

    await rig.open('/ns/orders/workflows');
    await rowsOf(page, 'Runs').getByText('refused').waitFor();

    await page.getByLabel('Phase').selectOption('Cancelled');
    await untilRows(page, 'Runs', 1);
    await rig.open('/ns/orders/workflows/order/runs/gone');
    await seen(page, 'has no WorkflowRun "gone"');
  });
}
