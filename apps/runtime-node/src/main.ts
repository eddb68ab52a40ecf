import { LISTENING_PREFIX } from '@isomer/protocol/runtime';
import { start } from './index.ts';
import { takeSettings } from './settings.ts';

try {
  const runtime = await start({ settings: takeSettings(process.env), environment: process.env });
  // The exit waits a turn, so that a function's own SIGTERM listeners are heard.
  process.on('SIGTERM', () => void runtime.drain().then(() => setImmediate(() => process.exit(0))));
  process.stdout.write(`${LISTENING_PREFIX}${runtime.port}\n`);
} catch (error) {
  console.error(`The Node.js runtime could not start: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}
