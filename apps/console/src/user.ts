import type { Platform } from '@isomer/platform-client';
import type { Clock } from '@isomer/service';
import type { Allowance } from './http/allowance.ts';

/** What a route has once its request is known to be a signed-in user's. */
export interface UserEnv {
  Variables: {
    /** With the user's own credentials, and the namespace that the path names. */
    platform: Platform;
    user: string;
    /** Takes one of the user's places for costly work, until the result is disposed of. */
    take(what: keyof Allowances): Disposable;
    clock: Clock;
    /** Aborts when the console begins to stop. */
    stopping: AbortSignal;
  };
}

export type Allowances = Record<'requests' | 'logStreams' | 'archives' | 'testCalls', Allowance>;
