import type { ObjectChange, QueuedEvent } from '@isomer/protocol/event-triggers';
import { PlatformError } from '@isomer/service';
import type { Usage } from '@isomer/statestore';
import type { Context } from '../context.ts';
import { Cursor, laneOf } from '../cursor.ts';
import { FIRST_POSITION, knownAfter, type Position } from './changes.ts';
import type { Watch } from './watch.ts';

/** Of one trigger, dead letters included. At either bound it stops reading, and later goes on where it was. */
export const MAX_STORED: Usage = { messages: 10_000, bytes: 32 * 1024 * 1024 };
/** Of a namespace's dead letters, which outlive their triggers. It is looked at when a trigger's own are counted. */
const MAX_NAMESPACE_DEAD: Usage = { messages: 100_000, bytes: 256 * 1024 * 1024 };
/** What one write takes, and so by how much a trigger may pass its bounds. */
export const MAX_BATCH: Usage = { messages: 100, bytes: 4 * 1024 * 1024 };

const isBelow = (usage: Usage, bound: Usage) => usage.messages < bound.messages && usage.bytes < bound.bytes;
const cursorTaken = () => new PlatformError('CURSOR_TAKEN', "Another replica has the trigger's position.");
const backlogFull = ({ name }: Watch) =>
  new PlatformError('BACKLOG_FULL', 'The trigger has stored all the events that it may, and has stopped reading.', {
    hint: `It goes on as its function catches up. Dead letters count too: see \`isomer fn dlq list --queue watch --name ${name}\`.`,
  });
const namespaceFull = () =>
  new PlatformError(
    'BACKLOG_FULL',
    "The namespace's watches have all the dead letters that they may, so reading has stopped.",
    {
      hint: 'Those of deleted triggers count too: see `isomer fn dlq list --queue watch`.',
    },
  );
const storageFull = () =>
  new PlatformError('BACKLOG_FULL', 'The tenant has reached quotas.storedBytes, so reading has stopped.', {
    hint: 'Free some space, or have the quota raised.',
  });
const refuse = (error: Error): Promise<void> => Promise.reject(error);

/** Stores changes, each in the same step as the position that follows it. After a rejection, open another. */
export class Recorder {
  position = FIRST_POSITION;
  readonly #context: Context;
  readonly #watch: Watch;
  readonly #cursor: Cursor<Position>;
  /** Counting a lane reads all of it, so we add up what we put there, and count only when that reaches a bound. */
  #stored = MAX_STORED;

  private constructor(context: Context, watch: Watch) {
    this.#context = context;
    this.#watch = watch;
    this.#cursor = new Cursor(context, 'watch', watch);
  }

  static async open(context: Context, watch: Watch): Promise<Recorder> {
    const recorder = new Recorder(context, watch);
    const read = await recorder.#cursor.advance(FIRST_POSITION, () => undefined);
    if (!read) throw cursorTaken();
    recorder.position = read.state;
    await recorder.#awaitRoom(refuse);
    return recorder;
  }

  /** Without room it calls `whenFull`, which may wait, and then looks again. */
  async record(changes: readonly ObjectChange[], signal: AbortSignal, whenFull = refuse): Promise<void> {
    for (let at = 0; at < changes.length; ) {
      signal.throwIfAborted();
      await this.#awaitRoom(whenFull);
      const usage = { messages: 0, bytes: 0 };
      const batch: ObjectChange[] = [];
      for (; at < changes.length && isBelow(usage, MAX_BATCH); at++) {
        batch.push(changes[at] as ObjectChange);
        usage.messages++;
        usage.bytes += Buffer.byteLength(JSON.stringify(changes[at]));
      }
      const last = batch.at(-1);
      // A list is in no order of versions: until all of it is stored, only another list can go on.
      const resourceVersion = last?.isListed ? undefined : last?.object.metadata.resourceVersion;
      await this.move({ resourceVersion, known: knownAfter(this.position.known, batch) }, batch);
      this.#stored = { messages: this.#stored.messages + usage.messages, bytes: this.#stored.bytes + usage.bytes };
    }
  }

  async move(fields: Partial<Position>, changes: readonly ObjectChange[] = []): Promise<void> {
    const { clock, metrics } = this.#context;
    const { step } = this.position;
    const state = { ...this.position, ...fields, step: step + 1 };
    const time = new Date(clock.now()).toISOString();
    const events = changes.map((change): QueuedEvent => {
      const { uid, resourceVersion } = change.object.metadata;
      return { id: `${uid}/${resourceVersion}/${change.type}`, triggerUid: this.#watch.uid, time, change };
    });
    const taken = await this.#cursor.advance(FIRST_POSITION, (stored) =>
      stored.step === step ? { state, events } : undefined,
    );
    if (taken?.state !== state) throw cursorTaken();
    this.position = state;
    metrics.enqueued.inc({ kind: 'watch' }, events.length);
  }

  async #awaitRoom(whenFull: typeof refuse): Promise<void> {
    for (let refusal = await this.#refusal(); refusal; refusal = await this.#refusal()) await whenFull(refusal);
  }

  async #refusal(): Promise<Error | undefined> {
    const { queues, isStorageFull } = this.#context;
    const lane = laneOf('watch', this.#watch);
    if (isStorageFull?.(lane.namespace)) return storageFull();
    if (isBelow(this.#stored, MAX_STORED)) return undefined;
    if (!isBelow((await queues.stats({ ...lane, lane: undefined })).dead, MAX_NAMESPACE_DEAD)) return namespaceFull();
    const { live, dead } = await queues.stats(lane);
    this.#stored = { messages: live.messages + dead.messages, bytes: live.bytes + dead.bytes };
    return isBelow(this.#stored, MAX_STORED) ? undefined : backlogFull(this.#watch);
  }
}
