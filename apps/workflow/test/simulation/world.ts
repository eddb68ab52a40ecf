// Real engines on a real store, with simulated time, functions and resources. It checks each call as it is made.
import assert from 'node:assert/strict';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { STEP_HEADERS } from '@isomer/protocol/workflow-api';
import { aborted, errorCode, parseSettings, Registry, silentLogger } from '@isomer/service';
import { sleepOn } from '@isomer/service/clock';
import { openStore, StoreError } from '@isomer/statestore';
import { decode } from '../../src/core/events.ts';
import { lastSeqOf } from '../../src/core/projection.ts';
import { answered, resumed, started } from '../../src/core/requests.ts';
import { amend } from '../../src/engine/amend.ts';
import { limitsOf } from '../../src/engine/context.ts';
import { Engine } from '../../src/engine/engine.ts';
import { readToken } from '../../src/identity.ts';
import { createMetrics } from '../../src/metrics.ts';
import { workflowSettings } from '../../src/settings.ts';
import { replyOf, scenarioFor, seeded } from './scenario.ts';

const RUN = { namespace: 'shop', name: 'order', id: 'a1' };
const PAUSE_MS = 16_000;
const SWEEP_MS = 60_000;
const MAX_OPERATIONS = 10_000;
const GIVE_UP_MS = 20 * 60_000;
/** A pass that follows from another begins within this many turns of the event loop. */
const QUIET_TURNS = 4;

export interface Fault {
  /** Counted from 1, over all replicas. */
  append: number;
  moment: 'before' | 'after';
  /** `error` leaves the replica alive, and in doubt. */
  kind: 'kill' | 'pause' | 'error';
}

export interface Setup {
  seed: number;
  /** `rivals` each believe that they are alone, and so race for every event. */
  replicas: 'peers' | 'rivals';
  fault?: Fault;
  /** To see that the checks can fail. */
  ignoresExpectedHead?: boolean;
}

class World {
  now = Date.UTC(2026, 0, 1);
  appends = 0;
  conflicts = 0;
  readonly history = [];
  readonly calls = [];
  readonly violations: string[] = [];
  status = { phase: 'Pending' };
  readonly #setup: Setup;
  readonly #random;
  readonly #settings;
  readonly #timers = new Set<{ at: number; callback(): void }>();
  readonly #replicas = new Set();
  readonly #clock = this.#clockOf(() => undefined);
  readonly #store = openStore({ driver: 'memory', clock: this.#clock, sweepMs: 0 });
  #activity = 0;

  constructor(setup: Setup) {
    this.#setup = setup;
    this.#random = seeded(setup.seed + 1000);
    const WORKFLOW_LEASE_SECONDS = setup.replicas === 'rivals' ? '0' : '8';
    this.#settings = parseSettings(workflowSettings, { WORKFLOW_LEASE_SECONDS });
  }

  async run(): Promise<void> {
    await this.#store.ready();
    this.#addReplica();
    this.#addReplica();
    this.#every(SWEEP_MS, () => this.#tell(this.history.length));
    this.#every(5000, () => this.#resumeIfFailed());
    const giveUpAt = this.now + GIVE_UP_MS;
    // After the end, a paused replica still gets its chance to do harm.
    const isOver = () => this.status.phase === 'Succeeded' && ![...this.#replicas].some(({ frozen }) => frozen);
    await this.#settle();
    while (!isOver() && this.now < giveUpAt && this.violations.length === 0) {
      const next = [...this.#timers].reduce((first, timer) => (timer.at < first.at ? timer : first));
      this.#timers.delete(next);
      this.now = Math.max(this.now, next.at);
      next.callback();
      await this.#settle();
    }
    for (const replica of this.#replicas) replica.frozen = new Promise(() => {});
    await this.#store.close();
  }

  async #settle(): Promise<void> {
    for (let quiet = 0, seen = -1; quiet < QUIET_TURNS; await nextTurn()) {
      quiet = seen === this.#activity ? quiet + 1 : 0;
      seen = this.#activity;
      if (seen < MAX_OPERATIONS) continue;
      for (const replica of this.#replicas) replica.frozen = new Promise(() => {});
      throw new Error(`The replicas never come to rest. ${JSON.stringify(this.#setup)}`);
    }
  }

  #clockOf(frozen: () => Promise<void> | undefined) {
    const after = (ms, action) => {
      const timer = { at: this.now + ms, callback: () => void (frozen()?.then(action) ?? action()) };
      this.#timers.add(timer);
      return () => void this.#timers.delete(timer);
    };
    return { now: () => this.now, after, sleep: (ms, signal?) => sleepOn({ after }, ms, signal) };
  }

  #every(ms: number, action: () => void): void {
    this.#clock.after(ms, () => {
      this.#every(ms, action);
      action();
    });
  }

  /** As the watch of WorkflowRuns and the sweep do. */
  #tell(head: number): void {
    for (const { engine, frozen } of this.#replicas) {
      const seen = engine.headOf(RUN);
      if (!frozen && (seen === undefined || head > seen)) engine.wake(RUN);
    }
  }

  #addReplica(): void {
    const { spec, input } = scenarioFor(this.#setup.seed);
    const replica = { frozen: undefined };
    const [clock, registry] = [this.#clockOf(() => replica.frozen), new Registry()];
    const runs = {
      standingOf: () => ({ phase: this.status.phase, seq: lastSeqOf(this.status), isCancelled: false }),
      open: async () => started({ metadata: { name: 'order' }, spec }, input, 'secret', this.now),
      exists: async () => true,
      report: (_run, { status }) => clock.after(250, () => this.#show(status)),
      pauseOf() {},
      shortageOf() {},
      onAppended() {},
    };
    const store = this.#connect(replica);
    const engine = new Engine({
      ...{ store, runs, clock, registry, settings: this.#settings, log: silentLogger, random: this.#random },
      router: { call: (target, call) => this.#call(replica, target, call) },
      metrics: createMetrics(registry, () => 0),
      onHomesChanged: () => engine.wake(RUN),
    });
    this.#replicas.add(Object.assign(replica, { engine, events: store.log }));
    engine.start();
    engine.wake(RUN);
  }

  #show(status): void {
    if (lastSeqOf(status) <= lastSeqOf(this.status)) return;
    this.status = status;
    this.#tell(lastSeqOf(status));
  }

  #connect(replica) {
    const { log, kv } = this.#store;
    const through =
      (operate) =>
      async (...args) => {
        await replica.frozen;
        this.#activity++;
        const result = await operate(...args);
        this.#activity++;
        await replica.frozen;
        return result;
      };
    const passed = (part, names) => Object.fromEntries(names.map((name) => [name, through(part[name].bind(part))]));
    // Hints are only hints. Rivals get them all, having no heartbeat to tell them that a claim may be lost.
    const isHeard = () => !replica.frozen && (this.#setup.replicas === 'rivals' || this.#random() < 0.7);
    return {
      kv: passed(kv, ['set', 'list', 'delete']),
      log: {
        ...passed(log, ['read', 'info', 'remove']),
        append: through((stream, events, options) => this.#append(replica, stream, events, options)),
        watch: (listener) => log.watch((stream) => isHeard() && listener(stream)),
      },
    };
  }

  async #append(replica, stream, events, options) {
    const { fault, ignoresExpectedHead } = this.#setup;
    const moment = ++this.appends === fault?.append && fault.moment;
    if (moment === 'before') await this.#strike(replica);
    const result = await this.#store.log.append(stream, events, ignoresExpectedHead ? {} : options);
    if (result.status === 'appended') {
      for (const event of events) this.history.push(decode({ ...event, seq: this.history.length + 1 }));
    } else this.conflicts++;
    if (moment === 'after') await this.#strike(replica);
    return result;
  }

  #strike(replica): Promise<void> {
    const { kind } = this.#setup.fault;
    if (kind === 'error') throw new StoreError('STORE_UNAVAILABLE', 'The connection broke.');
    const thaw = Promise.withResolvers<void>();
    replica.frozen = thaw.promise;
    if (kind === 'kill') {
      this.#replicas.delete(replica);
      this.#clock.after(1000 + this.#random() * 20_000, () => this.#addReplica());
    } else {
      this.#clock.after(PAUSE_MS, () => {
        replica.frozen = undefined;
        thaw.resolve();
      });
    }
    return replica.frozen;
  }

  async #call(replica, { functionName }, { headers, body, signal }) {
    await replica.frozen;
    const header = (name) => (headers.includes(name) ? headers[headers.indexOf(name) + 1] : undefined);
    const [state, branch, key] = [STEP_HEADERS.state, STEP_HEADERS.branch, STEP_HEADERS.idempotencyKey].map(header);
    const resumes = this.history.filter(({ type }) => type === 'RunResumed').length;
    const attempt = Number(header(STEP_HEADERS.attempt));
    // Told apart by what is sent, not by the engine's own numbering: no two steps here have the same input.
    const call = { visit: `${state} ${branch} ${body}`, key, attempt, resumes };
    this.#check(call, key.split('-')[1]);
    this.calls.push(call);

    const callback = header(STEP_HEADERS.callbackPath);
    if (callback) this.#answerLater(readToken(callback.split('/')[2]).step);
    const reply = replyOf(functionName, { state, attempt, input: JSON.parse(body), isMended: resumes > 0 });
    await (reply ? this.#clock.sleep(10 + this.#random() * 1500, signal) : aborted(signal));
    await replica.frozen;
    signal.throwIfAborted();
    return { status: reply[0], body: Buffer.from(JSON.stringify(reply[1])) };
  }

  #check({ visit, key, attempt }, step): void {
    const sinceResume = this.history.slice(this.history.findLastIndex(({ type }) => type === 'RunResumed') + 1);
    const recorded =
      this.history.find((event) => event.step === step && ['StepSucceeded', 'CallbackAwaited'].includes(event.type)) ??
      sinceResume.find((event) => event.step === step && event.type === 'StepFailed' && event.attempt === attempt);
    if (recorded) this.violations.push(`Step ${step} ran again after event ${recorded.seq} recorded it.`);
    if (this.calls.some((earlier) => (earlier.visit === visit) !== (earlier.key === key)))
      this.violations.push(`Step ${step} has another step's key, or its key has changed.`);
  }

  /** As a client of the API does: on any replica that answers, until one says yes or no. */
  #request(change): void {
    const awake = [...this.#replicas].filter(({ frozen }) => !frozen);
    const { events, engine } = awake[Math.floor(this.#random() * awake.length)];
    const cancelRetry = this.#clock.after(4000, () => this.#request(change));
    amend({ events, clock: this.#clock }, RUN, change).then(
      () => {
        cancelRetry();
        engine.wake(RUN, { evenAway: true });
      },
      (error) => ['NOT_WAITING', 'NOT_RESUMABLE'].includes(errorCode(error)) && cancelRetry(),
    );
  }

  /** Sometimes before the function's own reply. An answer to a failed run is given again. */
  #answerLater(step): void {
    this.#clock.after(100 + this.#random() * 3000, () => {
      if (this.history.some((event) => event.step === step && event.isAnswer)) return;
      this.#request((state) => answered(state, this.now, { step, output: 'approved' }));
      this.#answerLater(step);
    });
  }

  #resumeIfFailed(): void {
    if (this.status.phase === 'Failed') this.#request((state) => resumed(state, this.now, limitsOf(this.#settings)));
  }
}

/** Runs the seed's workflow to its end. It throws if a promise of the engine's is broken on the way. */
export async function simulate(setup: Setup) {
  const world = new World(setup);
  await world.run();
  const { history, calls, violations, status, appends, conflicts } = world;
  const context = `${JSON.stringify(setup)}\n${history.map(({ seq, type, step = '', by = '' }) => `${seq} ${type} ${step} ${by}`).join('\n')}`;
  const results = history.filter(({ type }) => ['StepSucceeded', 'BranchesJoined', 'TimerFired'].includes(type));
  assert.deepEqual(violations, [], `${violations} ${context}`);
  assert.equal(new Set(results.map(({ step }) => step)).size, results.length, `A step has two results. ${context}`);
  assert.equal(history.filter(({ type }) => type === 'RunStarted').length, 1, `It started twice. ${context}`);
  assert.equal(status.phase, 'Succeeded', `It did not finish. ${context}`);
  const repeats = calls.length - new Set(calls.map(({ key, attempt, resumes }) => `${key} ${attempt} ${resumes}`)).size;
  return { output: status.output, appends, conflicts, repeats };
}
