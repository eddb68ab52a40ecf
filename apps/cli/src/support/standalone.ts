import { existsSync } from 'node:fs';
import { readFile, statfs } from 'node:fs/promises';
import { findRunningPlatform, logPaths, settingsPath } from '@isomer/standalone/record';
import type { Bundle } from './bundle.ts';
import { addMetrics } from './metrics.ts';
import { sanitizeLog } from './sanitize.ts';

export const hasRunBefore = (dataDirectory: string) => existsSync(settingsPath(dataDirectory));

/** What standalone keeps in its data directory, which is there whether it runs or not. */
export async function addStandalone(bundle: Bundle, dataDirectory: string): Promise<void> {
  if (!existsSync(dataDirectory)) return bundle.omit('logs and settings', `No platform has run in ${dataDirectory}.`);
  const record = await bundle.read('platform.json', () => findRunningPlatform(dataDirectory));
  await Promise.all([
    bundle.add('logs/standalone.log', async () => {
      const files = Object.values(logPaths(dataDirectory)).filter((file) => existsSync(file));
      if (files.length === 0) throw new Error(`No platform has kept a log in ${dataDirectory}.`);
      const logs = await Promise.all(files.map((file) => readFile(file, 'utf8')));
      return sanitizeLog(logs.join('\n'), bundle.redact);
    }),
    bundle.add('settings/standalone.json', async () =>
      bundle.json(JSON.parse(await readFile(settingsPath(dataDirectory), 'utf8'))),
    ),
    bundle.add('platform.json', async () => {
      const { bavail, bsize } = await statfs(dataDirectory);
      const shown = Object.entries(record ?? {}).filter(([name]) => /^(pid|startedAt|gateway|\w+Url)$/.test(name));
      return bundle.json({ isRunning: Boolean(record), freeBytes: bavail * bsize, ...Object.fromEntries(shown) });
    }),
    record && addMetrics(bundle, 'standalone', { url: new URL(record.metricsUrl).origin }),
  ]);
}
