import type { Finding } from '../../bench/report.ts';
import type { Evidence } from '../evidence.ts';
import { judgeBilling } from './billing.ts';
import { judgeHealth } from './health.ts';
import { judgeMemory } from './memory.ts';
import { judgeWork } from './work.ts';

export const judge = (evidence: Evidence): Finding[] =>
  [judgeWork, judgeBilling, judgeHealth, judgeMemory].flatMap((part) => part(evidence));
