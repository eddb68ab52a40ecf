import type { FunctionState } from '../../../src/contract/index.ts';
import { Badge, type Tone } from '../../ui/index.ts';

/** Those that want attention come first. */
export const STATES: Record<FunctionState, { label: string; tone: Tone }> = {
  failed: { label: 'Failed', tone: 'bad' },
  pending: { label: 'Pending', tone: 'warn' },
  building: { label: 'Building', tone: 'info' },
  running: { label: 'Running', tone: 'good' },
  ready: { label: 'Ready', tone: 'good' },
  idle: { label: 'Idle', tone: 'neutral' },
};

export const STATE_ORDER = Object.keys(STATES) as FunctionState[];

export function StateBadge({ state }: { state: FunctionState }) {
  return <Badge tone={STATES[state].tone}>{STATES[state].label}</Badge>;
}
