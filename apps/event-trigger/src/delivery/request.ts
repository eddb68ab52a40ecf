import type { ObjectChange, QueuedEvent } from '@isomer/protocol/event-triggers';
import { IDEMPOTENCY_KEY_HEADER } from '@isomer/protocol/workflow-triggers';
import type { Binding } from '../binding.ts';

interface Particulars {
  headers: Record<string, string>;
  plural: string;
  body: Uint8Array;
}

function ofTick({ name }: Binding, { time, isManual }: QueuedEvent): Particulars {
  const headers = {
    'X-Fission-Timer-Name': name,
    'X-Fission-Timer-Scheduled-Time': time,
    ...(isManual && { 'X-Fission-Timer-Manual': 'true' }),
    'ce-type': 'io.fission.timetrigger.tick',
  };
  return { headers, plural: 'timetriggers', body: new Uint8Array() };
}

function ofChange({ type, object, isListed }: ObjectChange): Particulars {
  const headers = {
    'Content-Type': 'application/json',
    'X-Kubernetes-Event-Type': type,
    'X-Kubernetes-Object-Type': object.kind ?? '',
    ...(isListed && { 'X-Fission-Watch-Listed': 'true' }),
    'ce-type': `io.fission.watchtrigger.${type.toLowerCase()}`,
    'ce-subject': object.metadata.name,
  };
  return { headers, plural: 'kuberneteswatchtriggers', body: Buffer.from(`${JSON.stringify(object, null, 4)}\n`) };
}

/** A run sees no headers, so its input has what they would say. */
export function startFor({ uid }: Binding, { id, time, isManual = false, change }: QueuedEvent) {
  const input = change ? { type: change.type, object: change.object } : { scheduledTime: time, isManual };
  return { body: Buffer.from(JSON.stringify(input)), headers: [IDEMPOTENCY_KEY_HEADER, `${uid}/${id}`] };
}

/** What the function gets: Fission's request, and the same facts as a CloudEvent in binary mode. */
export function requestFor(binding: Binding, event: QueuedEvent, attempt: number) {
  const { namespace, name, method, subpath } = binding;
  const { headers, plural, body } = event.change ? ofChange(event.change) : ofTick(binding, event);
  const all = {
    ...headers,
    'X-Fission-Event-Id': event.id,
    'X-Fission-Event-Attempt': String(attempt),
    'ce-specversion': '1.0',
    'ce-id': event.id,
    'ce-source': `/apis/fission.io/v1/namespaces/${namespace}/${plural}/${name}`,
    'ce-time': event.time,
  };
  return { method, subpath, body, headers: Object.entries(all).flat() };
}
