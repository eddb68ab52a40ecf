import { type MessageQueueTrigger, type Secret, type Stored, secrets } from '@isomer/api';
import { type Deployment, deployments } from '@isomer/controller/cluster-kinds';
import { describeError, errorCode } from '@isomer/service';
import type { Obstacle } from '../brokers/broker.ts';
import {
  KEDA_API,
  type ScaledObject,
  scaledObjects,
  type TriggerAuthentication,
  triggerAuthentications,
} from './kinds.ts';
import { Owned, type OwnedOptions } from './owned.ts';
import { namesFor, type Plan } from './plan.ts';

type Trigger = Stored<MessageQueueTrigger>;

interface KedaObjects {
  scaled: Owned<ScaledObject>;
  authentications: Owned<TriggerAuthentication>;
  watching: AbortController;
}

export interface ClusterOptions extends OwnedOptions {
  discoveryMs: number;
  /** `hasKeda` has changed. */
  onKeda(): void;
}

function refsOf({ metadata: { namespace, name } }: Trigger) {
  const { secret, authentication, deployment, scaledObject } = namesFor(name);
  const ref = (own: string) => ({ namespace, name: own });
  return {
    secret: ref(secret),
    authentication: ref(authentication),
    deployment: ref(deployment),
    scaledObject: ref(scaledObject),
  };
}

/** What the cluster holds for connectors, and whether it has KEDA, which may come and go. */
export class ConnectorCluster {
  /** Undefined until that is known, and the objects have been listed. */
  hasKeda: boolean | undefined;
  readonly #options: ClusterOptions;
  readonly #deployments: Owned<Deployment>;
  readonly #secrets: Owned<Secret>;
  #keda: KedaObjects | undefined;

  constructor(options: ClusterOptions) {
    this.#options = options;
    this.#deployments = new Owned(deployments, options);
    this.#secrets = new Owned(secrets, options, { metadataOnly: true });
  }

  /** Until the signal aborts. */
  async follow(signal: AbortSignal): Promise<void> {
    const { clock, log, discoveryMs } = this.#options;
    try {
      await Promise.all([this.#deployments.start(signal), this.#secrets.start(signal)]);
      for (;;) {
        await this.#discover(signal).catch((error) => {
          signal.throwIfAborted();
          log.warn({ cause: describeError(error) }, 'cannot tell whether KEDA is installed; nothing changes meanwhile');
        });
        await clock.sleep(discoveryMs, signal);
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  observe(trigger: Trigger) {
    const refs = refsOf(trigger);
    return {
      deployment: this.#deployments.get(refs.deployment),
      scaledObject: this.#keda?.scaled.get(refs.scaledObject),
    };
  }

  async clash(trigger: Trigger, plan: Plan, signal: AbortSignal): Promise<Obstacle | undefined> {
    const { scaled, authentications } = this.#kedaObjects();
    const refs = refsOf(trigger);
    const needed = [
      ['Deployment', this.#deployments, refs.deployment],
      ['ScaledObject', scaled, refs.scaledObject],
      ['Secret', this.#secrets, refs.secret],
      ...(plan.authentication ? ([['TriggerAuthentication', authentications, refs.authentication]] as const) : []),
    ] as const;
    for (const [kind, owned, ref] of needed) {
      if (!(await owned.isTaken(ref, trigger.metadata.uid, signal))) continue;
      const message = `The ${kind} "${ref.name}" is somebody else's. Remove it, or give the trigger another name.`;
      return { reason: 'NameTaken', message };
    }
    return undefined;
  }

  /** In an order in which each finds what it names. */
  async apply(trigger: Trigger, plan: Plan, signal: AbortSignal): Promise<void> {
    const { scaled, authentications } = this.#kedaObjects();
    const { uid } = trigger.metadata;
    await this.#secrets.apply(plan.secret, uid, signal);
    if (plan.authentication) await authentications.apply(plan.authentication, uid, signal);
    await this.#deployments.apply(plan.deployment, uid, signal);
    await scaled.apply(plan.scaledObject, uid, signal);
    if (!plan.authentication) await authentications.remove(refsOf(trigger).authentication, signal);
  }

  /** The Deployment goes last: a tenant that is leaving keeps our rights until then. */
  async remove(trigger: Trigger, signal: AbortSignal, { alsoFissions }: { alsoFissions: boolean }): Promise<void> {
    const refs = refsOf(trigger);
    const uid = alsoFissions ? trigger.metadata.uid : undefined;
    await this.#keda?.scaled.remove(refs.scaledObject, signal, uid);
    await this.#keda?.authentications.remove(refs.authentication, signal, uid);
    await this.#secrets.remove(refs.secret, signal);
    await this.#deployments.remove(refs.deployment, signal, uid);
  }

  #kedaObjects(): KedaObjects {
    if (!this.#keda) throw new Error('KEDA has just been removed.');
    return this.#keda;
  }

  async #isServed(signal: AbortSignal): Promise<boolean> {
    try {
      const request = { method: 'GET', kind: scaledObjects, path: `/apis/${KEDA_API}`, signal } as const;
      const { resources = [] } = await this.#options.client.request<{ resources?: { name: string }[] }>(request);
      return [scaledObjects, triggerAuthentications].every(({ plural }) =>
        resources.some(({ name }) => name === plural),
      );
    } catch (error) {
      if (errorCode(error) !== 'NOT_SERVED') throw error;
      return false;
    }
  }

  async #discover(signal: AbortSignal): Promise<void> {
    if (!(await this.#isServed(signal))) {
      this.#keda?.watching.abort();
      this.#keda = undefined;
      return this.#conclude(false);
    }
    if (this.#keda) return;
    const scaled = new Owned(scaledObjects, this.#options);
    const authentications = new Owned(triggerAuthentications, this.#options);
    const watching = new AbortController();
    this.#keda = { scaled, authentications, watching };
    const until = AbortSignal.any([signal, watching.signal]);
    // Not awaited: if KEDA goes again at once, these would never end. They reject only when they are aborted.
    Promise.all([scaled.start(until), authentications.start(until)]).then(
      () => until.aborted || this.#conclude(true),
      () => {},
    );
  }

  #conclude(hasKeda: boolean): void {
    if (hasKeda === this.hasKeda) return;
    this.hasKeda = hasKeda;
    this.#options.log.info(hasKeda ? 'KEDA is installed' : 'KEDA is not installed');
    this.#options.onKeda();
  }
}
