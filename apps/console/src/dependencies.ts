import type { Platform } from '@isomer/platform-client';
import type { ServiceContext } from '@isomer/service';
import type { ConsoleSettings } from './settings.ts';

export interface ConsoleDependencies extends ServiceContext {
  settings: ConsoleSettings;
  /** Seals sessions and signs codes. Replicas must share it. */
  secret: string;
  /**
   * With `token`, each user brings their own, and the platform's client only says where the API server is. With `code`,
   * the console runs for one user, whose client and namespace these are, and who gets a link from `signInUrl`.
   */
  signIn: 'token' | 'code';
  platform: Platform;
}
