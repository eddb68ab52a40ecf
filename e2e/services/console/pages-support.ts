import type { Page } from 'playwright-core';

export const MARKUP = '<img src=x onerror=alert(1)>';

/** The rows of a table's body. */
export const rowsOf = (page: Page, name: string) => page.getByRole('table', { name, exact: true }).locator('tbody tr');

export async function untilRows(page: Page, name: string, count: number) {
  const rows = rowsOf(page, name);
  if (count > 0) await rows.nth(count - 1).waitFor();
  await rows.nth(count).waitFor({ state: 'detached' });
}

export const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).click();

export async function confirm(page: Page, name: string) {
  await page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

/** Presses a dialog's button, and gives the error that it then shows. */
export async function refusalOf(page: Page, name: string) {
  await page.getByRole('dialog').getByRole('button', { name, exact: true }).click();
  return page.getByRole('dialog').getByRole('alert').innerText();
}

export const seen = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

export const badgeOf = (page: Page, text: string) => page.locator('.page-title .badge', { hasText: text }).waitFor();
