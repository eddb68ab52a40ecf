import { statSync } from 'node:fs';
import { join } from 'node:path';

/** The launchers make it, for a Node that has none built in. See apps/cli/bin/toolchain.sh. */
const SNAPSHOT = join(process.execPath, '../../isomer.snapshot');

/** Flags for a Node process that a test starts, with which it starts as under the launchers. */
export const QUICK_START = statSync(SNAPSHOT, { throwIfNoEntry: false })?.size ? [`--snapshot-blob=${SNAPSHOT}`] : [];

/** For one that runs the workspace's TypeScript, most of whose start goes on stripping types and compiling. */
export const QUICK_START_FROM_SOURCE = [...QUICK_START, `--require=${join(import.meta.dirname, 'compile-cache.cjs')}`];
