import './on-cluster.ts';
import { setMaxListeners } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { availableParallelism, cpus } from 'node:os';
import { TABLE_HEAD, tableRow } from '../bench/report.ts';
import { describeCluster } from '../cluster/support/diagnostics.ts';
import { CHECKOUT } from '../cluster/support/target.ts';
import { undoAllFaults } from './faults.ts';
import { judge } from './judge/index.ts';
import { LEAST_RUN_MS } from './judge/memory.ts';
import { isInsideTestCluster } from './node.ts';
import { type Options, optionsOrExit } from './options.ts';
import { setUp } from './rig.ts';
import { runChaos } from './run.ts';
import { fullSchedule, isFunction, lineOf, shortSchedule } from './schedule.ts';

function listenForInterruption(): AbortSignal {
  const interruption = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interruption.abort());
  for (const output of [process.stdout, process.stderr]) output.on('error', () => interruption.abort());
  setMaxListeners(0, interruption.signal);
  return interruption.signal;
}

async function passes({ seed, minutes }: Options, interrupted: AbortSignal): Promise<boolean> {
  console.log(`Seed ${seed}, on ${availableParallelism()} cores of ${cpus()[0]?.model}.`);
  await undoAllFaults();
  await using stack = new AsyncDisposableStack();
  const rig = await setUp(stack, interrupted);
  const services = rig.parties.names.filter((party) => !isFunction(party));
  const schedule = minutes ? fullSchedule(seed, minutes, services) : shortSchedule(seed);
  console.log(`\nThe schedule:\n${schedule.faults.map(lineOf).join('\n')}\n\nAs it happens:`);
  const evidence = await runChaos(rig, services, schedule);

  const file = `${CHECKOUT}dist/chaos/seed-${seed}.json`;
  await mkdir(`${CHECKOUT}dist/chaos`, { recursive: true });
  await writeFile(file, JSON.stringify(evidence));
  const findings = judge(evidence);
  const hasPassed = findings.every(({ met }) => met);
  if (!hasPassed) console.log(`\n${await describeCluster([rig.namespace.name])}`);
  console.log(`\n${[TABLE_HEAD, ...findings.map(tableRow)].join('\n')}\n`);
  if (schedule.trafficMs < LEAST_RUN_MS) console.log(`Memory is judged only from ${LEAST_RUN_MS / 60_000} minutes on.`);
  console.log(`Seed ${seed} ${hasPassed ? 'passed' : 'FAILED'}. The evidence is in ${file}.`);
  return hasPassed;
}

const options = optionsOrExit();
if (!isInsideTestCluster()) {
  console.error(
    'This signals processes and cuts links, so it runs only inside the test cluster. Use ./dev test:chaos.',
  );
  process.exit(2);
}

const interrupted = listenForInterruption();
try {
  process.exitCode = (await passes(options, interrupted)) ? 0 : 1;
} catch (error) {
  if (!interrupted.aborted) throw error;
  // The same interruption may have ended a command that was undoing a fault.
  await undoAllFaults();
  console.error('Interrupted. Every fault is undone.');
  process.exitCode = 130;
}
// Requests to what did not heal may still be waiting.
process.exit();
