import type { ConditionUpdate } from '@isomer/controller';
import type { Message, Obstacle, ReadingState, Signals, Subscriber } from '../brokers/broker.ts';
import { type Account, type Budgets, budgetsOf } from '../delivery/budget.ts';
import { type DeliveryDeps, deliver } from '../delivery/deliver.ts';
import type { Binding } from './binding.ts';

/** How often one kind of obstacle is logged at most. */
const LOG_MS = 60_000;
const MEMORY_FULL: Obstacle = {
  reason: 'MemoryFull',
  message:
    'Other triggers hold all the memory that this namespace may have for messages or replies. Mend those that are not Ready, lower their concurrent, or have MQ_HELD_MIB raised.',
};

export interface SubscriptionOptions extends DeliveryDeps {
  /** Without them there is no limit. */
  budgets?: Budgets | undefined;
  /** The end of the trigger's subscription before this one. */
  after: Promise<void> | undefined;
  /** Its conditions are no longer what they were. */
  onChange(isFirst: boolean): void;
}

/** One generation of a trigger on this replica: it joins the broker to the delivery core, and knows how they fare. */
export class Subscription implements Subscriber {
  readonly binding: Binding;
  readonly ended: Promise<void>;
  readonly memory: Account;
  state: ReadingState = { isReading: false };
  inHand = 0;
  settled = 0;
  /** Of those, the ones that went to the error topic or the dead letters. */
  failed = 0;
  readonly #options: SubscriptionOptions;
  readonly #replies: Account;
  readonly #stopping = new AbortController();
  readonly #cut = new AbortController();
  readonly #obstacles = new Map<Message, Obstacle>();
  readonly #loggedAt = new Map<string, number>();
  #summary = '';

  constructor(binding: Binding, options: SubscriptionOptions) {
    this.binding = binding;
    this.#options = options;
    const { messages, replies } = options.budgets ?? budgetsOf(Number.POSITIVE_INFINITY);
    this.memory = messages.open(binding.namespace, () => this.#noteChange());
    this.#replies = replies.open(binding.namespace, () => this.#noteChange());
    const signals = { stopping: this.#stopping.signal, cut: this.#cut.signal };
    this.ended = Promise.resolve(options.after)
      .then(() => options.broker.subscribe(binding, this, signals))
      .finally(() => this.memory.close());
  }

  get obstacle(): Obstacle | undefined {
    const isStarved = this.memory.isStarved || this.#replies.isStarved;
    return this.state.obstacle ?? this.#obstacles.values().next().value ?? (isStarved ? MEMORY_FULL : undefined);
  }

  /** None while another replica reads, since that one knows better. */
  get conditions(): ConditionUpdate[] {
    const { obstacle, binding } = this;
    const { isReading, dropped } = this.state;
    if (!isReading && !obstacle) return [];
    const subscribed = { status: 'True', reason: 'Subscribed', message: `Reading topic "${binding.topic}".` } as const;
    const outcome = (cause: Obstacle | undefined) => (cause ? ({ status: 'False', ...cause } as const) : subscribed);
    const conditions: ConditionUpdate[] = [
      { type: 'BindingReady', ...outcome(this.state.obstacle) },
      { type: 'Ready', ...outcome(obstacle) },
    ];
    if (dropped === undefined) return conditions;
    const message = `Retention removed ${dropped} of the events of topic "${binding.topic}" before this trigger read them.`;
    const loss = dropped > 0 && ({ status: 'True', reason: 'RetentionExpired', message } as const);
    return [...conditions, { type: 'EventsDropped', ...(loss || { status: 'False', reason: 'NoneDropped' }) }];
  }

  async handle(message: Message, signals: Signals): Promise<void> {
    const { binding } = this;
    const { deadLetters } = this.#options;
    const onObstacle = (obstacle: Obstacle | undefined) => {
      if (obstacle) this.#obstacles.set(message, obstacle);
      else if (!this.#obstacles.delete(message)) return;
      this.#noteChange();
    };
    this.inHand++;
    try {
      const outcome = await deliver(this.#options, {
        binding,
        message,
        signals,
        replies: this.#replies,
        onObstacle,
        bury: (failure) => deadLetters.add(binding, message, failure),
      });
      this.settled++;
      if (outcome === 'exhausted') this.failed++;
    } finally {
      this.inHand--;
      onObstacle(undefined);
    }
  }

  report(state: ReadingState): void {
    this.state = state;
    this.#noteChange();
  }

  /** Lets the calls in hand finish: all the way, or for `graceMs`. */
  stop(graceMs?: number): Promise<void> {
    this.#stopping.abort();
    const cancel = graceMs === undefined ? undefined : this.#options.clock.after(graceMs, () => this.#cut.abort());
    return this.ended.finally(cancel);
  }

  #noteChange(): void {
    const { obstacle } = this;
    const summary = JSON.stringify([this.state.isReading, this.state.dropped, obstacle]);
    if (summary === this.#summary || this.#stopping.signal.aborted) return;
    this.#options.onChange(this.#summary === '');
    this.#summary = summary;
    if (obstacle) this.#log(obstacle);
  }

  #log({ reason, message }: Obstacle): void {
    const { clock, log } = this.#options;
    if (clock.now() - (this.#loggedAt.get(reason) ?? 0) < LOG_MS) return;
    this.#loggedAt.set(reason, clock.now());
    log.warn({ trigger: `${this.binding.namespace}/${this.binding.name}`, reason }, message);
  }
}
