import { type Delivery, type Input, type Output, queueModel, type State } from './queue-model.ts';
import { toText, type Workload } from './workload.ts';

/** Most leases run out at once, so that receipts go stale. The rest outlast the test, so none may be taken over. */
const LEASES_MS = [1, 1, 1, 1, 5, 5, 20, 3_600_000];
const ENDINGS = ['ack', 'ack', 'ack', 'kill', 'retry', 'release'] as const;

export const queueWorkload: Workload<State, Input, Output> = {
  ...queueModel,
  reads: ['deadLetters'],
  finalCalls: [{ op: 'deadLetters' }, { op: 'drain' }],

  *calls({ below, token }) {
    const pick = <T>(items: readonly T[]) => items[below(items.length)] as T;
    for (;;) {
      if (below(2)) yield { op: 'enqueue', body: token(), dedupKey: pick(['a', 'a', 'b', undefined]) };
      const deliveries = yield { op: 'lease', max: 1 + below(2), forMs: pick(LEASES_MS) };
      for (const { id, epoch } of (deliveries ?? []) as Delivery[]) {
        if (below(3) === 0) yield { op: 'renew', id, epoch, forMs: pick(LEASES_MS) };
        // Now and then twice, as a client does that did not hear the first answer.
        do {
          const op = pick(ENDINGS);
          const isEnd = op === 'ack' || op === 'kill';
          yield { op, id, epoch, followUp: isEnd && below(3) === 0 ? token() : undefined };
        } while (below(6) === 0);
      }
      if (below(4) > 0) continue;
      const [id] = ((yield { op: 'deadLetters' }) ?? []) as string[];
      if (id) yield { op: 'redrive', id };
    }
  },

  async perform({ queues }, name, input) {
    const lane = { queue: 'proof', namespace: 'team', lane: name };
    switch (input.op) {
      case 'enqueue':
        return queues.enqueue({ ...lane, body: Buffer.from(input.body), dedupKey: input.dedupKey });
      case 'lease':
      case 'drain': {
        const { max, forMs } = input.op === 'lease' ? input : { max: 1000, forMs: 1 };
        return (await queues.lease(lane, { max, forMs })).map(({ id, epoch, body, attempts, failures }) => {
          return { id, epoch, body: toText(body), attempts, failures };
        });
      }
      case 'renew':
        return queues.renew(input, input.forMs);
      case 'retry':
      case 'release':
        return queues.settle(input, { action: input.op, delayMs: 0 });
      case 'ack':
      case 'kill': {
        const followUps = input.followUp ? [{ ...lane, body: Buffer.from(input.followUp) }] : [];
        const ending = input.op === 'ack' ? { action: input.op } : { action: input.op, reason: 'proof' };
        return queues.settle(input, { ...ending, followUps });
      }
      case 'redrive':
        return queues.redrive(lane, [input.id]);
      case 'deadLetters':
        return (await queues.deadLetters(lane)).map(({ id }) => id);
    }
  },
};
