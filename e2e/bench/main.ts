import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect } from '@isomer/controller';
import { type Arguments, type InstalledArguments, parseArguments, USAGE } from './arguments.ts';
import { measureInstalled } from './installed/index.ts';
import { FULL, SMOKE } from './plan.ts';
import { type Finding, TABLE_HEAD, tableRow } from './report.ts';
import { SCENARIOS } from './scenarios.ts';

/** Starting these takes longer than their scenarios, and the test suites run the same processes. */
const SMOKE_ONLY_IF_NAMED = ['kafka', 'tracing'];

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

function readArguments(): Arguments {
  try {
    return parseArguments(process.argv.slice(2));
  } catch (error) {
    refuse(`${(error as Error).message}\n${USAGE}`);
  }
}

async function* runScenarios({ smoke, names }: Arguments): AsyncGenerator<Finding> {
  const directory = await mkdtemp(join(tmpdir(), 'isomer-bench-'));
  try {
    for (const [name, scenario] of Object.entries(SCENARIOS)) {
      if (names.length > 0 ? !names.includes(name) : smoke && SMOKE_ONLY_IF_NAMED.includes(name)) continue;
      yield* await scenario({ directory, ...(smoke ? SMOKE : FULL) });
    }
  } finally {
    await rm(directory, { recursive: true });
  }
}

async function* runInstalled({ namespace, ...rest }: InstalledArguments, smoke: boolean): AsyncGenerator<Finding> {
  const client = await connect({ namespace });
  try {
    yield* measureInstalled({ client, ...rest }, smoke ? SMOKE : FULL);
  } finally {
    await client.close();
  }
}

const given = readArguments();
const { smoke, installed } = given;
if (process.platform !== 'linux')
  refuse('The benchmark reads CPU time and memory from /proc, so it runs on Linux only.');
// Load is not sent to whichever cluster happens to be the current one.
if (installed && !process.env.KUBECONFIG) refuse("Set KUBECONFIG to the kubeconfig of the platform's cluster.");

console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}\n\n${TABLE_HEAD}`);
for await (const finding of installed ? runInstalled(installed, smoke) : runScenarios(given)) {
  if (smoke && finding.kind === 'speed') continue;
  console.log(tableRow(finding));
  if (!finding.met) process.exitCode = 1;
}
