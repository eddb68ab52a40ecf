import type { Count, DeadLetterQueue, DeadLetterRow, Redrive } from '../../../src/contract/index.ts';
import { request } from '../../lib/api.ts';
import { plural } from '../../lib/format.ts';
import { apiUrl } from '../../lib/urls.ts';
import { toast } from '../../ui/index.ts';

export const DEFAULT_QUEUE = 'asyncinv';

export const QUEUES: Record<DeadLetterQueue, { label: string; subject: string; holds: string }> = {
  asyncinv: { label: 'Asynchronous calls', subject: 'Function', holds: 'An asynchronous call' },
  timer: { label: 'Schedules', subject: 'Trigger', holds: "A schedule's tick" },
  watch: { label: 'Watches', subject: 'Trigger', holds: "A watch's event" },
  'mq-egress-statestore': { label: 'Messages', subject: 'Trigger or topic', holds: "A queue trigger's message" },
};

export const queueNamed = (name: string): DeadLetterQueue =>
  Object.hasOwn(QUEUES, name) ? (name as DeadLetterQueue) : DEFAULT_QUEUE;

export const subjectOf = (letter: DeadLetterRow) =>
  letter.trigger ?? letter.function ?? letter.topic?.replace(/^trigger:/, '') ?? letter.id;

const REASONS = new Map([
  ['http_4xx', 'It got a 4xx, which is not retried'],
  ['retries exhausted', 'Every attempt failed'],
  ['retries exhausted (lease expired)', 'Its delivery was cut off too often'],
  ['expired', 'It grew too old'],
  ['undecodable_envelope', 'It cannot be read'],
]);

export const reasonOf = ({ reason = '' }: DeadLetterRow) => REASONS.get(reason) ?? reason;

export function whatRedriveDoes(queue: DeadLetterQueue = DEFAULT_QUEUE): string {
  const orphans =
    queue === 'timer' || queue === 'watch' ? ' If its trigger has been deleted, it is dropped instead.' : '';
  return `A letter is queued again, for the present code. Whatever its failed attempts did may happen again.${orphans}`;
}

export async function redrive(namespace: string, body: Redrive): Promise<void> {
  const url = apiUrl(['namespaces', namespace, 'dead-letters', 'redrive']);
  const { count, hasMore } = await request<Count>(url, { method: 'POST', body });
  const missed = 'ids' in body ? body.ids.length - count : 0;
  const rest = hasMore ? ' There are more: redrive again.' : missed > 0 ? ` ${missed} had gone already.` : '';
  toast(`Redrove ${plural(count, 'dead letter')}.${rest}`);
}
