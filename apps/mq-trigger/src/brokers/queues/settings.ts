// The keys that NATS, Redis and RabbitMQ share.
import type { SecureContext } from 'node:tls';
import { parseDuration } from '@isomer/api';
import { PlatformError } from '@isomer/service';
import type { Binding } from '../../triggers/binding.ts';
import { certificatesOf, secureContextOf } from '../certificates.ts';
import { BROKER_REASONS, type Connection, invalid } from '../driver.ts';

const MIB = 1024 * 1024;
export const MAX_CONCURRENT = 100;
/** A dead letter holds little more. */
export const MAX_MESSAGE_BYTES = 10 * MIB;
/** For all the messages that one replica has in hand for one trigger. */
const MAX_HELD_BYTES = 100 * MIB;
const ACK_WAIT_MS = { min: 1000, default: 30_000, max: 24 * 3_600_000 };
const SWITCHES: Record<string, boolean> = { enable: true, true: true, disable: false, false: false };

export interface Endpoint {
  host: string;
  port: number;
  /** The name that its certificate must have, if that is not `host`. */
  certifiedAs?: string;
}

export interface Limits {
  /** At 1, all replicas together have one message in hand. Above that, each has this many. */
  concurrent: number;
  /** The largest message that is read. */
  maxBytes: number;
}

export const nameOf = ({ host, port }: Endpoint) => `${host.includes(':') ? `[${host}]` : host}:${port}`;

/** Of what we make at the broker for a trigger that gives no name. */
export const defaultName = ({ uid }: Pick<Binding, 'uid'>) => `isomer-${uid}`;

export function refuseLoop({ respTopic, errorTopic }: Binding, isRead: (topic: string) => boolean): void {
  const output = [respTopic, errorTopic].find((topic) => topic !== undefined && isRead(topic));
  if (output) throw invalid(`The trigger would read its own output "${output}" for ever. Give that another name.`);
}

export function integerOf(connection: Connection, key: string, min: number, max: number): number | undefined {
  const text = connection.get(key);
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw invalid(`${key} must be a whole number from ${min} to ${max}.`);
}

export function limitsOf(connection: Connection): Limits {
  const concurrent = integerOf(connection, 'concurrent', 1, MAX_CONCURRENT) ?? 1;
  return { concurrent, maxBytes: Math.min(MAX_MESSAGE_BYTES, Math.floor(MAX_HELD_BYTES / concurrent)) };
}

export function tooLargeToRead({ maxBytes }: Limits): PlatformError {
  const advice = maxBytes < MAX_MESSAGE_BYTES ? 'Lower concurrent, or remove' : 'Remove';
  const message = `A message is larger than the ${maxBytes} bytes that this trigger reads, and stays at the broker.`;
  return new PlatformError(BROKER_REASONS.tooLarge, `${message} ${advice} that message.`);
}

/** How long a silent consumer keeps a message. */
export function ackWaitOf(connection: Connection): number {
  const text = connection.get('ackwait');
  const ms = text === undefined ? ACK_WAIT_MS.default : (parseDuration(text) ?? 0);
  if (ms >= ACK_WAIT_MS.min && ms <= ACK_WAIT_MS.max) return Math.round(ms);
  throw invalid('ackwait must be a duration from 1s to 24h, such as 30s.');
}

function switchOf(connection: Connection, key: string): boolean | undefined {
  const text = connection.get(key)?.toLowerCase();
  if (text === undefined || Object.hasOwn(SWITCHES, text)) return text === undefined ? undefined : SWITCHES[text];
  throw invalid(`${key} must be enable, disable, true or false.`);
}

/** Undefined without TLS. Unless it is switched off, a certificate among the settings switches it on. */
export function tlsOf(connection: Connection, isInUrl: boolean): SecureContext | undefined {
  const certificates = certificatesOf((key) => connection.get(key));
  const isImplied = Boolean(certificates.ca ?? certificates.cert);
  const asked = switchOf(connection, 'tls') ?? switchOf(connection, 'enableTLS') ?? isImplied;
  return isInUrl || asked ? secureContextOf(certificates) : undefined;
}

export interface ServerUrl extends Endpoint {
  scheme: string;
  username: string | undefined;
  password: string | undefined;
  /** Without its first slash. */
  path: string;
  query: URLSearchParams;
}

/** `ports` has each scheme's default. The first scheme is assumed where the text has none. */
export function parseServerUrl(key: string, text: string, ports: Record<string, number>): ServerUrl {
  const schemes = Object.keys(ports);
  const forms = schemes.map((scheme) => `${scheme}://HOST:PORT`).join(' or ');
  const wrong = () => invalid(`${key} must look like ${forms}. Percent-encode a user or password in it.`);
  const url = URL.parse(text.includes('://') ? text : `${schemes[0]}://${text}`);
  const scheme = url?.protocol.slice(0, -1) ?? '';
  // After a bare "/", "?" or "#" in a password, its first part would pass for the address and be shown.
  const isCutShort = `${url?.pathname}${url?.search}${url?.hash}`.includes('@');
  if (!url?.hostname || !schemes.includes(scheme) || isCutShort || url.port === '0') throw wrong();
  try {
    return {
      scheme,
      host: url.hostname.replace(/^\[|\]$/g, ''),
      port: Number(url.port || ports[scheme]),
      username: decodeURIComponent(url.username) || undefined,
      password: decodeURIComponent(url.password) || undefined,
      path: decodeURIComponent(url.pathname.slice(1)),
      query: url.searchParams,
    };
  } catch {
    throw wrong();
  }
}
