import { LISTENING_PREFIX } from '@isomer/protocol/runtime';
import { type RunningRuntime, start } from './index.ts';
import { takeSettings } from './settings.ts';

let runtime: RunningRuntime | undefined;

// Before the start, because a container's first process ignores a signal that it has no listener for.
process.on('SIGTERM', async () => {
  await runtime?.drain();
  // The exit waits a turn, so that a function's own SIGTERM listeners are heard.
  setImmediate(() => process.exit(0));
});

try {
  runtime = await start({ settings: takeSettings(process.env), environment: process.env });
  process.stdout.write(`${LISTENING_PREFIX}${runtime.port}\n`);
} catch (error) {
  console.error(`The Node.js runtime could not start: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}
