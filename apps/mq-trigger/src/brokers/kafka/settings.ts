import type { SecureContext } from 'node:tls';
import { certificatesOf, secureContextOf } from '../certificates.ts';
import { type Connection, invalid } from '../driver.ts';

const DEFAULT_PORT = 9092;
const MAX_BOOTSTRAP_SERVERS = 32;
const MAX_GROUP_LENGTH = 255;
const SESSION_MS = { min: 1000, usual: 30_000, max: 300_000 };
const SWITCH = { enable: true, true: true, disable: false, false: false };
const MECHANISMS = {
  none: 'none',
  plaintext: 'plain',
  plain: 'plain',
  scram_sha256: 'scram-sha-256',
  scram_sha512: 'scram-sha-512',
  'scram-sha-256': 'scram-sha-256',
  'scram-sha-512': 'scram-sha-512',
} as const;

export interface Address {
  host: string;
  port: number;
}

export interface KafkaSettings {
  servers: Address[];
  tls: { secureContext: SecureContext; rejectUnauthorized: boolean } | undefined;
  sasl: { mechanism: string; username: string; password: string } | undefined;
  group: string | undefined;
  startsAt: 'earliest' | 'latest';
  sessionTimeoutMs: number;
}

type Get = Connection['get'];

function choice<const T>(get: Get, key: string, choices: Record<string, T>): T | undefined {
  const word = get(key)?.toLowerCase();
  if (word === undefined || Object.hasOwn(choices, word)) return word === undefined ? undefined : choices[word];
  throw invalid(`"${key}" must be one of: ${Object.keys(choices).join(', ')}.`);
}

function serversOf(get: Get): Address[] {
  const [current, older] = [get('bootstrapServers'), get('brokerList')];
  if (current && older) throw invalid('Set "bootstrapServers" or the older "brokerList", but not both.');
  const entries = (current ?? older ?? '').split(/[\s,]+/).filter(Boolean);
  if (entries.length === 0 || entries.length > MAX_BOOTSTRAP_SERVERS) {
    throw invalid(`Set "bootstrapServers" to 1 to ${MAX_BOOTSTRAP_SERVERS} addresses, such as kafka.example.com:9092.`);
  }
  return entries.map((entry, index) => {
    const [, ipv6, name, digits = DEFAULT_PORT] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d+))?$/i.exec(entry) ?? [];
    const [host, port] = [ipv6 ?? name, Number(digits)];
    if (host && port >= 1 && port <= 65_535) return { host, port };
    throw invalid(`Entry ${index + 1} of "bootstrapServers" must be host:port, with no scheme or credential.`);
  });
}

function tlsOf(get: Get): KafkaSettings['tls'] {
  const isUnsafe = choice(get, 'unsafeSsl', SWITCH);
  if (!(choice(get, 'tls', SWITCH) ?? get('ca.crt') ?? get('user.crt'))) return undefined;
  return { secureContext: secureContextOf(certificatesOf(get)), rejectUnauthorized: !isUnsafe };
}

/** Reads `….ScramLoginModule required username="a" password="b";`. Strimzi's SCRAM is always SHA-512. */
function loginOf(jaas = ''): { mechanism: string | undefined; options: Map<string, string> } {
  const module = /^[\w.]{0,200}\.(Scram|Plain)LoginModule\s/.exec(jaas)?.[1];
  const pairs = jaas.slice(0, 8192).matchAll(/\s(\w+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^\s;"']+))/g);
  const options = new Map<string, string>();
  for (const [, name = '', double, single, bare = ''] of pairs) {
    options.set(name, (double ?? single ?? bare).replace(/\\(.)/g, '$1'));
  }
  return { mechanism: module && (module === 'Scram' ? 'scram-sha-512' : 'plain'), options };
}

function saslOf(get: Get): KafkaSettings['sasl'] {
  const jaas = get('sasl.jaas.config');
  const login = loginOf(jaas);
  const mechanism = choice(get, 'sasl', MECHANISMS) ?? login.mechanism;
  if (jaas && !mechanism) throw invalid('"sasl.jaas.config" must name ScramLoginModule or PlainLoginModule.');
  if (!mechanism || mechanism === 'none') return undefined;
  const username = get('username') ?? login.options.get('username');
  const password = get('password') ?? login.options.get('password');
  if (username && password) return { mechanism, username, password };
  throw invalid('SASL needs "username" and "password", or "sasl.jaas.config", in the Secret of the trigger.');
}

/** Throws a `PlatformError` that says which setting is wrong. */
export function settingsOf(connection: Pick<Connection, 'get'>): KafkaSettings {
  const get: Get = (key) => connection.get(key);
  const group = get('consumerGroup');
  if (group && group.length > MAX_GROUP_LENGTH) {
    throw invalid(`"consumerGroup" must be at most ${MAX_GROUP_LENGTH} characters.`);
  }
  const sessionTimeoutMs = Number(get('sessionTimeoutMs') ?? SESSION_MS.usual);
  if (!Number.isInteger(sessionTimeoutMs) || sessionTimeoutMs < SESSION_MS.min || sessionTimeoutMs > SESSION_MS.max) {
    throw invalid(`"sessionTimeoutMs" must be a whole number from ${SESSION_MS.min} to ${SESSION_MS.max}.`);
  }
  const startsAt = choice(get, 'offsetResetPolicy', { latest: 'latest', earliest: 'earliest' }) ?? 'latest';
  return { servers: serversOf(get), tls: tlsOf(get), sasl: saslOf(get), group, startsAt, sessionTimeoutMs };
}
