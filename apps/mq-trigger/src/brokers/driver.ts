import type { LookupAddress } from 'node:dns';
import { type Clock, type Logger, PlatformError } from '@isomer/service';
import type { Broker, Obstacle } from './broker.ts';

/** How to reach the broker of one trigger, or the operator's own. */
export interface Connection {
  /**
   * `spec.metadata`, with the keys of the Secret over it, as text. Keys match whatever their letter case, underscores
   * and hyphens; `ca.crt` keeps its dot. A value is trimmed, and an empty one is absent. `NAMEFromEnv` names another key.
   */
  get(key: string): string | undefined;
  /**
   * The addresses at which a host may be dialled. Every socket must go to one of these, also for a server that the broker
   * itself names. It rejects with ADDRESS_FORBIDDEN where the tenant may not connect.
   */
  resolve(host: string, port: number): Promise<LookupAddress[]>;
}

export interface DriverContext {
  log: Logger;
  clock: Clock;
}

/**
 * Makes the `Broker` of one connection without dialling it, or says which setting is wrong. Each is loaded on first use,
 * so that nobody pays for a client that they do not need.
 */
export type OpenBroker = (connection: Connection, context: DriverContext) => Broker | Obstacle;

/** The reasons with which a driver says what is wrong. No message may hold a credential. */
export const BROKER_REASONS = {
  invalid: 'InvalidSpec',
  unreachable: 'BrokerUnreachable',
  forbiddenAddress: 'AddressForbidden',
  untrusted: 'CertificateInvalid',
  badCredentials: 'AuthenticationFailed',
  notAllowed: 'NotAuthorized',
  noTopic: 'TopicNotFound',
  /** From `publish`: it will never take this message. */
  tooLarge: 'MessageTooLarge',
  /** From `publish`: the broker has no room for now. */
  full: 'TopicFull',
  /** The broker is there, and refuses for a reason of its own. */
  refused: 'BrokerRefused',
} as const;

/** For a setting that is wrong. Repeat no value in it, since any may come from the Secret. */
export const invalid = (message: string) => new PlatformError(BROKER_REASONS.invalid, message);
/** The same, to be returned and not thrown. */
export const invalidSpec = (message: string): Obstacle => ({ reason: BROKER_REASONS.invalid, message });
