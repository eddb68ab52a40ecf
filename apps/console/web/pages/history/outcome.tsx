import type { Call } from '../../../src/contract/index.ts';
import { Badge } from '../../ui/index.ts';

/** A 4xx is the caller's fault, so the call has not failed, but it should not look like a success. */
export function OutcomeBadge({ call: { outcome, status } }: { call: Call }) {
  if (outcome === 'running') return <Badge tone="info">Running</Badge>;
  if (outcome === 'failed') return <Badge tone="bad">{status || 'No answer,'} failed</Badge>;
  return <Badge tone={status >= 400 ? 'warn' : 'good'}>{status}</Badge>;
}

export const triggerOf = ({ trigger, triggerName }: Call) => (triggerName ? `${trigger}/${triggerName}` : trigger);
