import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { FULL, SMOKE } from './plan.ts';
import { TABLE_HEAD, tableRow } from './report.ts';
import { SCENARIOS } from './scenarios.ts';

/** Starting these takes longer than their scenarios, and the test suites run the same processes. */
const SMOKE_ONLY_IF_NAMED = ['kafka', 'tracing'];

const given = process.argv.slice(2);
const smoke = given.includes('--smoke');
const names = given.filter((argument) => argument !== '--smoke');
if (names.some((name) => !Object.hasOwn(SCENARIOS, name))) {
  console.error(`Usage: ./dev bench [--smoke] [${Object.keys(SCENARIOS).join('|')}]...`);
  process.exit(2);
}
if (process.platform !== 'linux') {
  console.error('The benchmark reads CPU time and memory from /proc, so it runs on Linux only.');
  process.exit(2);
}

const directory = await mkdtemp(join(tmpdir(), 'isomer-bench-'));
try {
  console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.versions.node}\n\n${TABLE_HEAD}`);
  for (const [name, scenario] of Object.entries(SCENARIOS)) {
    if (names.length > 0 ? !names.includes(name) : smoke && SMOKE_ONLY_IF_NAMED.includes(name)) continue;
    for await (const finding of await scenario({ directory, ...(smoke ? SMOKE : FULL) })) {
      if (smoke && finding.kind === 'speed') continue;
      console.log(tableRow(finding));
      if (!finding.met) process.exitCode = 1;
    }
  }
} finally {
  await rm(directory, { recursive: true });
}
