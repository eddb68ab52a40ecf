import type { ExecutorMessage, FailedCall } from '@isomer/protocol/link';
import type { Runnable } from '@isomer/protocol/versions';
import type { Clock } from '@isomer/service';
import type { Tracer } from '@isomer/service/tracing';
import type { Instance, InstanceDriver, Output } from '../drivers/driver.ts';
import type { TenantLimits } from '../tenants/limits.ts';
import type { Capacity } from './capacity.ts';
import type { Member } from './member.ts';
import type { PhaseTimes } from './start-timer.ts';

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
  onServing(fn: Runnable, members: readonly Member[]): void;
  /** The fleet's verdict may have changed. */
  onStatus(fn: Runnable): void;
  onOutput(fn: Runnable, ...output: Parameters<Output>): void;
  /** A router has told of its calls. */
  onCalls(fn: Runnable): void;
  /** Without `times` if it failed. */
  onColdStart(fn: Runnable, times: PhaseTimes | undefined): void;
  /** Calls were turned away, because a limit on instances allows no start. */
  onStartRejected?(fn: Runnable): void;
  /** Of a start that no call had asked for. `onColdStart` hears of it too. */
  onProvisionedStart?(fn: Runnable, succeeded: boolean): void;
  onInstanceEnded(fn: Runnable, usedSeconds: number, instance: Instance): void;
  /** `instance` is absent if it has ended. */
  onFailedCall?(fn: Runnable, instance: Instance | undefined, call: FailedCall): void;
  /** A router has told of calls to a UID that has no fleet. */
  onStrayCalls?(uid: string): void;
  /** The function is deleted, and its last instance is gone. */
  onDisbanded(fn: Runnable): void;
}

export interface FleetContext {
  driver: InstanceDriver;
  routers: Routers;
  capacity: Capacity;
  limits?: Pick<TenantLimits, 'allows'>;
  observer: FleetObserver;
  tracer?: Tracer | undefined;
  clock: Clock;
  /** Whether the Environment, Package, Secret or ConfigMap with this UID is still there. */
  inputExists(uid: string): boolean;
}
