import { expect } from '@jest/globals';
import type { Locator, Page } from 'playwright-core';
import { eventually } from '../../support/patience.ts';

export const textsBecome = (locator: Locator, texts: unknown[]) =>
  eventually(async () => expect(await locator.allInnerTexts()).toEqual(texts));

export const getsFocus = (locator: Locator) => locator.and(locator.page().locator(':focus')).waitFor();

/** Moves the page's clock on until `check` passes, so that no test waits for the next poll. */
export const afterPolling = (page: Page, check: () => Promise<unknown>) =>
  eventually(() =>
    check().catch(async (error) => {
      await page.clock.fastForward(5000);
      throw error;
    }),
  );

/** A headless browser never hides a tab. */
export const setHidden = (page: Page, hidden: boolean) =>
  page.evaluate((value) => {
    Object.defineProperty(document, 'hidden', { value, configurable: true });
    document.dispatchEvent(new Event('visibilitychange'));
  }, hidden);
