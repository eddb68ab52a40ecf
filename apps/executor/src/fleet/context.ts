import type { FissionFunction, Stored } from '@isomer/api';
import type { ExecutorMessage, FailedCall } from '@isomer/protocol/link';
import type { Clock } from '@isomer/service';
import type { Instance, InstanceDriver, Output } from '../drivers/driver.ts';
import type { TenantLimits } from '../tenants/limits.ts';
import type { Capacity } from './capacity.ts';
import type { Member } from './member.ts';

/** The routers that are linked to this executor now. One that goes away is no longer waited for. */
export interface Routers {
  broadcast(message: ExecutorMessage): void;
  /** Resolves when each has acted on all that was sent before. */
  caughtUp(): Promise<void>;
  /** Calls `released` once each has let go of the instance. Returns the way to stop waiting. */
  awaitRelease(instanceId: string, released: () => void): () => void;
}

/** What the rest of the executor wants to know of a fleet. */
export interface FleetObserver {
  onServing(fn: Stored<FissionFunction>, members: readonly Member[]): void;
  /** The fleet's verdict may have changed. */
  onStatus(fn: Stored<FissionFunction>): void;
  onOutput(fn: Stored<FissionFunction>, ...output: Parameters<Output>): void;
  /** A router has told of its calls. */
  onCalls(fn: Stored<FissionFunction>): void;
  onColdStart(fn: Stored<FissionFunction>, succeeded: boolean): void;
  onInstanceEnded(fn: Stored<FissionFunction>, usedSeconds: number, instance: Instance): void;
  /** `instance` is absent if it has ended. */
  onFailedCall?(fn: Stored<FissionFunction>, instance: Instance | undefined, call: FailedCall): void;
  /** The function is deleted, and its last instance is gone. */
  onDisbanded(fn: Stored<FissionFunction>): void;
}

export interface FleetContext {
  driver: InstanceDriver;
  routers: Routers;
  capacity: Capacity;
  limits?: Pick<TenantLimits, 'allows'>;
  observer: FleetObserver;
  clock: Clock;
  /** Whether the Environment, Package, Secret or ConfigMap with this UID is still there. */
  inputExists(uid: string): boolean;
}
