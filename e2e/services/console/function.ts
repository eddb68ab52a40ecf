import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { KubeClient } from '@isomer/controller';
import { beforeAll, expect, test } from '@jest/globals';
import { eventually } from '../../support/patience.ts';
import { addFunction } from '../../support/resources.ts';
import { call } from '../../support/traffic.ts';
import type { ConsoleRig } from './browser.ts';
import { afterPolling, getsFocus, setHidden, textsBecome } from './waiting.ts';

const MARKUP = '<img src=x onerror=alert(1)></pre><script>alert(2)</script>';

const ECHO = `// ${MARKUP}
module.exports = async ({ request: { query, method, headers, body } }) => {
  for (let line = 1; line <= Number(query.lines ?? 0); line++) console.log('line', line);
  if (query.say) console.log(query.say);
  if (query.fail) throw new Error('The card was declined.');
  if (query.html) return { status: 200, headers: { 'content-type': 'text/html' }, body: query.say };
  return { status: 201, body: { method, body, team: headers['x-team'] } };
};
`;

export function functionCases(rig: ConsoleRig) {
  let client: KubeClient;
  beforeAll(async () => {
    client = await rig.namespace('one');
  });
  const callOf = (name: string, query: Record<string, string> = {}) =>
    call(`${rig.platform.url}/one/${name}?${new URLSearchParams(query)}`);

  test('its charts follow its calls, and the keyboard reads them', async () => {
    await addFunction(client, 'charted', ECHO);
    const page = await rig.open('/ns/one/functions/charted');
    await page.getByText('No cold starts').waitFor();
    await page.getByText('The next call starts one.').waitFor();

    for (const query of [{}, {}, {}, { fail: '1' }]) await callOf('charted', query);
    await afterPolling(page, async () => {
      const headlines = await page.locator('.chart-headline').allInnerTexts();
      expect(headlines).toEqual(['4', '1 25% of calls', expect.stringMatching(/^[\d.]+ m?s median/), '1 25% of calls']);
      expect(await page.getByText('Serving').count()).toBe(1);
    });
    for (const name of ['Calls', 'Errors', 'Latency', 'Cold starts']) {
      const drawn = await page.getByRole('slider', { name }).locator('path').first().boundingBox();
      expect(drawn.height).toBeGreaterThan(1);
    }
    await page.getByText(`${rig.platform.url}/one/charted`).waitFor();
    await rig.audit('function');

    await page.getByRole('radio', { name: '24 hours' }).check();
    await page.locator('[aria-busy=false]').waitFor();
    const chart = page.getByRole('slider', { name: 'Calls' });
    const callsAtCursor = async () => Number(/Calls (\d+)/.exec(await chart.getAttribute('aria-valuetext'))[1]);
    await chart.press('End');
    const last = await callsAtCursor();
    await chart.press('ArrowLeft');
    expect(last + (await callsAtCursor())).toBe(4);
    await page.locator('.chart-tip').waitFor();
  });

  test('its code is shown as text, file by file', async () => {
    const folder = join(dirname(rig.platform.record.kubeconfig), 'folder');
    await mkdir(join(folder, 'lib'), { recursive: true });
    await writeFile(join(folder, 'index.js'), ECHO);
    await writeFile(join(folder, 'lib/a&b #<i>.txt'), 'Grüße');
    await writeFile(join(folder, '\u202egnp.exe'), 'if (admin\u2066\x07)\r\n');
    await writeFile(join(folder, 'logo.bin'), Uint8Array.of(0xff, 0, 0xfe));
    await rig.cli('deploy', folder, '--name', 'folder', '-n', 'one');

    const page = await rig.open('/ns/one/functions/folder/code');
    expect(await page.getByLabel('Contents of index.js').textContent()).toBe(ECHO);
    await rig.audit('function-code');
    const odd = page.getByRole('link', { name: 'lib/a&b #<i>.txt' });
    await odd.press('Enter');
    await page.getByText('Grüße').waitFor();
    await getsFocus(odd);
    await page.reload();
    await page.getByText('Grüße').waitFor();
    await page.getByRole('link', { name: '\\u202egnp.exe' }).click();
    await page.getByText('if (admin\\u2066\\x07)').waitFor();
    await page.getByRole('link', { name: 'logo.bin' }).click();
    await page.getByText('This file is not text').waitFor();
  });

  test('a test call shows its answer and its lines, as text', async () => {
    await addFunction(client, 'tried', ECHO);
    const page = await rig.open('/ns/one/functions/tried/test');
    const body = page.getByLabel('Response body');
    await page.getByLabel('Method').selectOption('POST');
    await page.getByLabel('Path and query').fill('?say=paid');
    await page.getByLabel('Body', { exact: true }).fill('{"order": 7}');
    await page.getByLabel('Headers').fill('no colon');
    await page.getByRole('button', { name: 'Send' }).click();
    await page.getByRole('alert').getByText('Line 1 of the headers').waitFor();

    await page.getByLabel('Headers').fill('X-Team: blue');
    await page.keyboard.press('Control+Enter');
    await page.getByText('201 Created', { exact: true }).waitFor();
    expect(await body.textContent()).toBe(
      JSON.stringify({ method: 'POST', body: { order: 7 }, team: 'blue' }, null, 2),
    );
    await textsBecome(page.locator('.log-text'), ['paid']);
    await rig.audit('function-test');

    await page.getByRole('link', { name: 'Overview' }).click();
    await page.getByRole('link', { name: 'Test', exact: true }).click();
    expect(await body.textContent()).toContain('blue');

    await page.getByLabel('Path and query').fill(`/?html=1&say=${MARKUP}`);
    await page.keyboard.press('Enter');
    await textsBecome(body, [MARKUP]);
    await textsBecome(page.locator('.log-text'), [MARKUP]);
    expect(await page.locator('main').locator('img, script').count()).toBe(0);

    await page.getByLabel('Asynchronous').check();
    await page.getByRole('button', { name: 'Send' }).click();
    await page.getByText('The call is queued as').waitFor();
  });

  test('its logs are followed, each line once, up to the newest 1,000', async () => {
    await addFunction(client, 'logged', ECHO);
    const page = await rig.open('/ns/one/functions/logged/logs');
    const lines = page.locator('.stdout .log-text');
    await page.getByText('isomer fn test --name logged -n one').waitFor();
    await callOf('logged', { say: MARKUP });
    await callOf('logged', { fail: '1' });
    await textsBecome(lines, [MARKUP]);
    await page.locator('.stderr').getByText('The card was declined.').waitFor();
    await rig.audit('function-logs');

    await page.getByRole('button', { name: 'Pause' }).click();
    await page.getByText('Paused').waitFor();
    await callOf('logged', { say: 'while paused' });
    await page.getByRole('button', { name: 'Resume' }).click();
    await textsBecome(lines, [MARKUP, 'while paused']);

    const hungUp = page.waitForEvent('requestfailed', (request) => request.url().includes('/follow'));
    await setHidden(page, true);
    await hungUp;
    await callOf('logged', { say: 'while hidden' });
    await setHidden(page, false);
    await textsBecome(lines, [MARKUP, 'while paused', 'while hidden']);

    await callOf('logged', { lines: '1200' });
    await page.getByText('line 1200', { exact: true }).waitFor();
    expect([await lines.count(), await lines.first().innerText()]).toEqual([1000, 'line 201']);
    const below = () => page.getByRole('log').evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight);
    await eventually(async () => expect(await below()).toBeLessThan(2));

    await page.getByRole('searchbox').fill('LINE 777');
    await textsBecome(lines, ['line 777']);
  });
}
