import type { InstanceSummary } from '@isomer/protocol/executor-api';
import { calleeName } from '@isomer/protocol/versions';
import { type Format, show, tableIn } from './formats.ts';
import { type Column, formatAge } from './table.ts';
import type { Terminal } from './terminal.ts';

const COLUMNS: readonly Column<InstanceSummary>[] = [
  { title: 'NAME', value: (instance) => instance.name },
  { title: 'STATE', value: (instance) => instance.state },
  { title: 'FUNCTION', value: ({ function: name, version }) => name && calleeName(name, version) },
  { title: 'CALLS', value: (instance) => instance.runningCalls },
  { title: 'PID', value: (instance) => instance.pid },
  { title: 'EXECUTORTYPE', value: (instance) => instance.executorType, wide: true },
  { title: 'ADDRESS', value: (instance) => instance.address, wide: true },
  {
    title: 'MAXMEMORY',
    value: ({ memoryLimitBytes: bytes }) => bytes && `${Math.round(bytes / 2 ** 20)}Mi`,
    wide: true,
  },
  { title: 'AGE', value: (instance) => formatAge(instance.startedAt) },
];

/** Pods have no process id. */
export function instanceTable(format: Format | undefined, instances: readonly InstanceSummary[]): string {
  const columns = COLUMNS.filter(({ title }) => title !== 'PID' || instances.some(({ pid }) => pid));
  return tableIn(format, columns, instances);
}

export function printInstances(terminal: Terminal, format: Format | undefined, instances: InstanceSummary[]) {
  return show(terminal, format, instances, () => instanceTable(format, instances));
}
