import { objectKey } from '@isomer/api';
import type { EventQueue, QueuedEvent } from '@isomer/protocol/event-triggers';
import type { Lane, Leased, NewMessage, Queues, Receipt } from '@isomer/statestore';
import { LIMITS } from '@isomer/statestore';
import type { Context } from './context.ts';

export interface Owner {
  namespace: string;
  name: string;
  uid: string;
}

export interface Step<State> {
  state: State;
  events: readonly QueuedEvent[];
}

export const cursorQueue = (queue: EventQueue) => `${queue}-cursors`;
export const laneOf = (queue: EventQueue, { namespace, name }: Owner): Lane => ({ queue, namespace, lane: name });
/** The `objectKey` of the trigger whose events a lane holds. */
export const triggerKeyOf = ({ namespace, lane }: Lane) => objectKey({ namespace, name: lane });

export function ownerOf({ namespace, lane }: Lane): Owner {
  const [name = '', uid = ''] = lane.split('/');
  return { namespace, name, uid };
}

const jsonOf = (value: unknown) => Buffer.from(JSON.stringify(value));

/**
 * How far a trigger has got. No write to a key can be atomic with an enqueue, so this is itself a message, always due,
 * and the only one of its lane. One fenced settlement ends it, and stores its successor and the events. The successor
 * takes over the dedup key in that same step, so there is never a moment at which a second could be made.
 */
export class Cursor<State> {
  readonly #queues: Queues;
  readonly #leaseMs: number;
  readonly #lane: Lane;
  readonly #events: Lane;

  constructor({ queues, settings }: Pick<Context, 'queues' | 'settings'>, queue: EventQueue, owner: Owner) {
    this.#queues = queues;
    // It is held for a few statements, and a crash meanwhile holds the trigger up for this long.
    this.#leaseMs = Math.ceil((settings.EVENT_LEASE_SECONDS * 1000) / 3);
    this.#lane = { queue: cursorQueue(queue), namespace: owner.namespace, lane: `${owner.name}/${owner.uid}` };
    this.#events = laneOf(queue, owner);
  }

  /**
   * Takes the step that `decide` gives, if any, and resolves to the outcome. Undefined if another has the cursor. After
   * a rejection the step may or may not have been taken.
   */
  async advance(
    initial: State,
    decide: (state: State) => Step<State> | undefined | Promise<Step<State> | undefined>,
  ): Promise<Step<State> | undefined> {
    let held = await this.#take();
    if (!held && !(await this.#queues.enqueue(this.#holding(initial))).duplicate) held = await this.#take();
    if (!held) return undefined;
    const state = JSON.parse(new TextDecoder().decode(held.body)) as State;
    const step = await decide(state);
    if (!step) return (await this.#release(held)) === 'accepted' ? { state, events: [] } : undefined;
    const events = step.events.map((event) => ({ ...this.#events, body: jsonOf(event) }));
    const followUps = [this.#holding(step.state), ...events];
    return (await this.#queues.settle(held, { action: 'ack', followUps })) === 'accepted' ? step : undefined;
  }

  async remove(): Promise<void> {
    const held = await this.#take();
    if (held) await this.#queues.settle(held, { action: 'ack' });
  }

  async #take(): Promise<Leased | undefined> {
    const options = { max: 1, forMs: this.#leaseMs, inlineBytes: LIMITS.valueBytes };
    return (await this.#queues.lease(this.#lane, options))[0];
  }

  #release(receipt: Receipt) {
    return this.#queues.settle(receipt, { action: 'release', delayMs: 0 });
  }

  #holding(state: State): NewMessage {
    return { ...this.#lane, dedupKey: 'cursor', body: jsonOf(state) };
  }
}
