// Usage: node e2e/services/console/screenshot.ts [MINUTES], after ./dev build. Retakes docs/images/console.png.
// The charts show real calls, so filling their 15 minutes takes 15 minutes.
import { mkdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Platform } from '../../support/platform.ts';
import { addEnvironment, addFunction } from '../../support/resources.ts';
import { launchChromium } from './chromium.ts';
import { isomer } from './cli.ts';

const PICTURE = join(import.meta.dirname, '../../../docs/images/console.png');
const CHECKOUT = `module.exports = async ({ request }) => {
  await new Promise((done) => setTimeout(done, Number(request.query.ms)));
  return { status: Number(request.query.status) };
};`;

const minutes = Number(process.argv[2] ?? 15);
if (!(minutes > 0 && minutes <= 15)) throw new Error('MINUTES is a number above 0, and at most 15.');

await using platform = await Platform.start();
await using browser = await launchChromium();
await addEnvironment(platform.client);
await addFunction(platform.client, 'checkout', CHECKOUT, { idletimeout: 45, requestsPerPod: 2, concurrency: 6 });

const page = await browser.newPage({ viewport: { width: 1200, height: 690 }, deviceScaleFactor: 1.5 });
const link = new URL(JSON.parse(await isomer(platform, 'status', '-o', 'json')).consoleUrl);
link.pathname = '/ns/default/functions/checkout';
await page.goto(link.href);
await page.getByRole('slider', { name: 'Calls' }).waitFor();

/** Waves of calls, with a short rush now and then, and one bad minute two thirds of the way through. */
async function callsOfSecond(second: number): Promise<void> {
  const isBad = Math.abs(second - minutes * 40) < 35;
  const isRush = second % 110 === 20 || (isBad && second % 20 === 0);
  const count = isRush ? 16 : Math.round(2.5 + 1.2 * Math.sin(second / 55) + 2 * Math.random());
  const call = async () => {
    if (!isRush) await sleep(1000 * Math.random());
    const ms = (isBad ? 70 : 30) + 90 * Math.random() ** 4 + (isRush ? 60 : 0);
    const status = Math.random() < (isBad ? 0.18 : 0.004) ? 502 : 200;
    await (await fetch(`${platform.url}/checkout?ms=${ms}&status=${status}`)).arrayBuffer();
  };
  await Promise.all([sleep(1000), ...Array.from({ length: count }, call)]);
}

const start = Date.now();
for (let second = 0; Date.now() - start < minutes * 60_000; second++) await callsOfSecond(second);

await mkdir(dirname(PICTURE), { recursive: true });
await page.screenshot({ path: PICTURE, clip: { x: 0, y: 0, width: 1200, height: 622 } });
console.log(PICTURE);
