import { setting } from '@isomer/service';
import { z } from 'zod';

const isOrigin = (text: string) => /^https?:/.test(text) && URL.parse(text)?.href === `${URL.parse(text)?.origin}/`;

export const consoleSettings = z.object({
  CONSOLE_HOST: setting.text('0.0.0.0'),
  CONSOLE_PORT: setting.port(8899),
  /** Where browsers reach it through a proxy. */
  CONSOLE_PUBLIC_URL: z
    .string()
    .refine(isOrigin, 'expected an http or https URL without a path, such as https://console.example.com')
    .transform((url) => new URL(url).origin)
    .optional(),
  /** Further names that it answers to, beside addresses, `localhost` and the public URL's. */
  CONSOLE_ALLOWED_HOSTS: setting.list([]),
  CONSOLE_SESSION_SECONDS: setting.integer(12 * 3600, 60, 30 * 86_400),
  CONSOLE_DRAIN_SECONDS: setting.integer(20, 0, 86_400),
});

export type ConsoleSettings = z.output<typeof consoleSettings>;
