// One lane. A message is known by its body, since an enqueue that was never answered told nobody its id.
import type { Model, Operation } from './checker.ts';

export interface Delivery {
  id: string;
  epoch: number;
  body: string;
  attempts: number;
  failures: number;
}

export type Input =
  | { op: 'enqueue'; body: string; dedupKey?: string | undefined }
  | { op: 'lease'; max: number; forMs: number }
  /** A lease that has no rival and finds everything due. */
  | { op: 'drain' }
  | { op: 'renew'; id: string; epoch: number; forMs: number }
  | { op: 'ack' | 'kill' | 'retry' | 'release'; id: string; epoch: number; followUp?: string | undefined }
  | { op: 'redrive'; id: string }
  | { op: 'deadLetters' };

export type Output = { id: string; duplicate: boolean } | Delivery[] | 'accepted' | 'stale' | number | string[];

interface Message extends Omit<Delivery, 'id'> {
  id: string | null;
  dedupKey: string | null;
  /** `held` by the client that was given `epoch`, `lost` to one that never heard of its lease. */
  status: 'queued' | 'held' | 'lost' | 'dead';
  /** The store read its clock during some call, so all that is known is that the lease lasts at least until then. */
  leasedUntil: number;
}

export type State = Message[];
type Call<Op> = Operation<Extract<Input, { op: Op }>, Output>;

const FRESH = { status: 'queued', attempts: 0, failures: 0, leasedUntil: 0, dedupKey: null } as const;

const only = (isPossible: boolean, state: State) => (isPossible ? [state] : []);
const answers = ({ output, returnedAt }: Operation, expected: unknown) =>
  returnedAt === undefined || JSON.stringify(output) === JSON.stringify(expected);

function change(state: State, message: Message, changes: Partial<Message>): State {
  return state.map((each) => (each.body === message.body ? { ...each, ...changes } : each));
}

/** Sorted, so that the order of concurrent enqueues makes no new state. */
function add(state: State, body: string, id: string | null = null, dedupKey: string | null = null): State {
  return [...state, { ...FRESH, body, id, dedupKey, epoch: -1 }].sort((a, b) => (a.body < b.body ? -1 : 1));
}

function enqueue(state: State, { input, output }: Call<'enqueue'>): State[] {
  const answer = output as { id: string; duplicate: boolean } | undefined;
  const holder = state.find(({ dedupKey }) => dedupKey === input.dedupKey);
  if (!holder) return only(!answer?.duplicate, add(state, input.body, answer?.id, input.dedupKey));
  if (!answer) return [state];
  return only(answer.duplicate && (holder.id ?? answer.id) === answer.id, change(state, holder, { id: answer.id }));
}

/** A lease may pass over a message that is due, as it does when a rival has it locked. A drain may not. */
function lease(state: State, { input, output, calledAt, returnedAt = Infinity }: Call<'lease' | 'drain'>): State[] {
  const live = state.filter(({ status }) => status !== 'dead');
  const due = live.filter(({ leasedUntil }) => input.op === 'drain' || leasedUntil <= returnedAt);
  const { max, forMs } = input.op === 'lease' ? input : { max: live.length, forMs: 0 };
  const take = (from: State, message: Message, changes: Partial<Message>) =>
    change(from, message, { attempts: message.attempts + 1, leasedUntil: Math.floor(calledAt) + forMs, ...changes });

  if (!output) {
    const lose = (from: State, choices: Message[], room: number): State[] =>
      (room > 0 ? choices : []).flatMap((message, index) => {
        const after = take(from, message, { status: 'lost' });
        return [after, ...lose(after, choices.slice(index + 1), room - 1)];
      });
    return lose(state, due, max);
  }
  const deliveries = output as Delivery[];
  if (new Set(deliveries.map(({ body }) => body)).size !== deliveries.length) return [];
  if (input.op === 'drain' ? deliveries.length !== max : deliveries.length > max) return [];
  let after = state;
  for (const { id, epoch, body, attempts, failures } of deliveries) {
    const message = due.find((each) => each.body === body && (each.id ?? id) === id);
    if (!message || epoch <= message.epoch || attempts !== message.attempts + 1 || failures !== message.failures) {
      return [];
    }
    after = take(after, message, { status: 'held', id, epoch });
  }
  return [after];
}

function useReceipt(state: State, call: Operation<Extract<Input, { epoch: number }>, Output>): State[] {
  const { input } = call;
  const message = state.find(({ id, epoch, status }) => id === input.id && epoch === input.epoch && status === 'held');
  if (!message) return only(answers(call, 'stale'), state);
  if (!answers(call, 'accepted')) return [];
  if (input.op === 'renew') return [change(state, message, { leasedUntil: Math.floor(call.calledAt) + input.forMs })];
  const changes = {
    ack: {},
    kill: { status: 'dead', dedupKey: null },
    retry: { status: 'queued', failures: message.failures + 1 },
    release: { status: 'queued', attempts: message.attempts - 1 },
  } as const;
  const rest = input.op === 'ack' ? state.filter((each) => each !== message) : state;
  const after = change(rest, message, { leasedUntil: 0, ...changes[input.op] });
  return [input.followUp ? add(after, input.followUp) : after];
}

export const queueModel: Model<State, Input, Output> = {
  initial: [],
  step(state, call) {
    const { input } = call;
    const dead = state.filter(({ status }) => status === 'dead');
    switch (input.op) {
      case 'enqueue':
        return enqueue(state, { ...call, input });
      case 'lease':
      case 'drain':
        return lease(state, { ...call, input });
      case 'deadLetters':
        return only(answers(call, dead.map(({ id }) => id).sort()), state);
      case 'redrive': {
        const message = dead.find(({ id }) => id === input.id);
        return only(answers(call, message ? 1 : 0), message ? change(state, message, FRESH) : state);
      }
      default:
        return useReceipt(state, { ...call, input });
    }
  },
};
