import { mkdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { namespaces } from '@isomer/api';
import { connect, type KubeClient } from '@isomer/controller';
import { afterAll, afterEach, beforeAll, beforeEach, expect } from '@jest/globals';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { Platform } from '../../support/platform.ts';
import { addEnvironment } from '../../support/resources.ts';
import { launchChromium } from './chromium.ts';
import { isomer } from './cli.ts';

const AXE = join(dirname(fileURLToPath(import.meta.url)), '../../node_modules/axe-core/axe.min.js');
const PATIENCE_MS = 30_000;

/** One platform and one browser. Whatever a page does that none should, fails the test that was running. */
export class ConsoleRig {
  platform: Platform;
  /** Signed in, and blank when a test begins. Tests share it, since each new one costs a process. */
  page: Page;
  url: string;
  #browser: Browser;
  #faults: string[] = [];
  readonly #clients: KubeClient[] = [];

  async start() {
    await Promise.all([
      Platform.start().then((platform) => (this.platform = platform)),
      launchChromium().then((browser) => (this.#browser = browser)),
    ]);
    const link = await this.signInLink();
    this.url = new URL(link).origin;
    const page = await this.visitor();
    await page.goto(link);
    await page.getByRole('button', { name: 'Sign out' }).waitFor();
    await page.goto('about:blank');
    this.page = page;
  }

  async stop() {
    await this.#browser?.close();
    for (const client of this.#clients) await client.close();
    await this.platform?.[Symbol.asyncDispose]();
  }

  async beginTest() {
    // The last test may have moved the clock on.
    await this.page.clock.install();
  }

  async endTest() {
    await this.page.unrouteAll();
    await this.page.goto('about:blank');
    await this.page.emulateMedia({ media: null });
    for (const context of this.#browser.contexts()) if (context !== this.page.context()) await context.close();
    expect(this.#faults.splice(0)).toEqual([]);
  }

  /** Runs the built CLI, and gives what it printed. */
  cli(...args: string[]): Promise<string> {
    return isomer(this.platform, ...args);
  }

  async signInLink(): Promise<string> {
    return JSON.parse(await this.cli('status', '-o', 'json')).consoleUrl;
  }

  /** Makes a namespace with a Node.js environment, and gives a client for it. */
  async namespace(name: string): Promise<KubeClient> {
    const client = await connect({ kubeconfig: this.platform.record.kubeconfig, namespace: name });
    this.#clients.push(client);
    await client.create(namespaces, { metadata: { name } });
    await addEnvironment(client, 'node', { poolsize: 1 });
    return client;
  }

  async open(path: string): Promise<Page> {
    await this.page.goto(this.url + path);
    await this.page.getByRole('heading', { level: 1 }).waitFor();
    return this.page;
  }

  /** A page in a browser profile of its own, which is not signed in. */
  async visitor(origin = this.url, options: BrowserContextOptions = {}): Promise<Page> {
    const context = await this.#browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
    context.setDefaultTimeout(PATIENCE_MS);
    const fault = (text: string) => this.#faults.push(text);
    context.on('weberror', (thrown) => fault(`A page threw: ${thrown.error().stack}`));
    context.on('dialog', (dialog) => fault(`A script opened a dialog: ${dialog.message()}`) && dialog.dismiss());
    context.on('request', (request) => new URL(request.url()).origin === origin || fault(`Fetched ${request.url()}`));
    // Chromium reports every breach of the content policy here, and also every answer of 400 or more.
    context.on('console', (message) => {
      if (message.type() === 'error' && !message.text().startsWith('Failed to load resource')) fault(message.text());
    });
    return context.newPage();
  }

  /** For a test that expects some. */
  takeFaults(): string[] {
    return this.#faults.splice(0);
  }

  /**
   * Holds the page to axe's rules, and its contrast in both themes, and checks that it fits a phone. With
   * ISOMER_TEST_SCREENSHOTS, it saves a picture of each of the three in that folder. The short form has only the rules.
   */
  async audit(name: string, page = this.page) {
    if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(await readFile(AXE, 'utf8'));
    const violations = (runOnly?: string[]) =>
      page.evaluate(async (runOnly) => {
        await Promise.all(
          document
            .getAnimations()
            .flatMap((each) => (each.effect.getTiming().iterations === 1 ? each.finished.catch(() => {}) : [])),
        );
        const { violations } = await axe.run({ runOnly, preload: false, resultTypes: ['violations'] });
        return violations.flatMap(({ id, nodes }) =>
          nodes.map((node) => `${id}: ${node.html}\n${node.failureSummary}`),
        );
      }, runOnly);
    const picture = async (look: string) => {
      const folder = process.env.ISOMER_TEST_SCREENSHOTS;
      if (!folder) return;
      mkdirSync(folder, { recursive: true });
      await page.screenshot({ path: join(folder, `${name}-${look}.png`), fullPage: true });
    };

    await picture('light');
    const found = await violations();
    if (process.env.ISOMER_TEST_SHORT) return expect(found).toEqual([]);
    await page.emulateMedia({ colorScheme: 'dark' });
    await picture('dark');
    found.push(...(await violations(['color-contrast'])));
    await page.emulateMedia({ colorScheme: 'light' });

    const size = page.viewportSize();
    await page.setViewportSize({ width: 375, height: 740 });
    const overflow = await page.evaluate(async () => {
      // Charts take their new width in the next frame.
      for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
      return document.documentElement.scrollWidth - innerWidth;
    });
    await picture('narrow');
    await page.setViewportSize(size);
    expect({ found, overflow: Math.max(0, overflow) }).toEqual({ found: [], overflow: 0 });
  }
}

export function useConsole(): ConsoleRig {
  const rig = new ConsoleRig();
  beforeAll(() => rig.start(), 120_000);
  afterAll(() => rig.stop());
  beforeEach(() => rig.beginTest());
  afterEach(() => rig.endTest());
  return rig;
}
