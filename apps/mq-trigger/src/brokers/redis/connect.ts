import type { Socket } from 'node:net';
import { describeError, PlatformError } from '@isomer/service';
import { AbstractConnector, Redis } from 'ioredis';
import { BROKER_REASONS, type Connection, invalid } from '../driver.ts';
import type { QueuesContext } from '../queues/broker.ts';
import { followLines, notOfProtocol } from '../queues/lines.ts';
import { Link, type Session } from '../queues/link.ts';
import { integerOf, type Limits, nameOf, parseServerUrl, tlsOf, tooLargeToRead } from '../queues/settings.ts';
import { ANSWER_MS, type Wire } from '../queues/wire.ts';

const PORTS = { redis: 6379, rediss: 6379 };
const MAX_DATABASE = 65_535;
/** Of one reply. The client makes room for an array as soon as it is announced. */
const MAX_VALUES = 20_000;
/** What a reply may hold beside a message. */
const ENVELOPE_BYTES = 4096;
const CRLF_BYTES = 2;

export type RedisLink = Link<Redis>;
export type Argument = string | number | Buffer;

/** Throws at the first line that is not RESP2, or that makes a reply too large. */
export function followReplies(limits: Limits): (chunk: Buffer) => void {
  let [awaited, values, bytes] = [0, 0, 0];
  return followLines((line) => {
    if (awaited === 0) [awaited, values, bytes] = [1, 0, 0];
    if (!/^([-+]|:-?\d+$|[$*](-1|\d+)$)/.test(line)) throw notOfProtocol();
    const size = Number(line.slice(1));
    const block = line[0] === '$' && size >= 0 ? size + CRLF_BYTES : 0;
    const elements = line[0] === '*' ? Math.max(size, 0) : 0;
    awaited += elements - 1;
    values += elements;
    bytes += line.length + block;
    if (values > MAX_VALUES || bytes > limits.maxBytes + ENVELOPE_BYTES) throw tooLargeToRead(limits);
    return block;
  });
}

/** The first word of an error reply is its code. */
export function replyCodeOf(error: unknown): string | undefined {
  const cause = error instanceof PlatformError ? error.cause : error;
  return Reflect.get(Object(cause), 'name') === 'ReplyError' ? describeError(cause).split(' ')[0] : undefined;
}

function refusal(wire: Wire, command: string, cause: unknown): unknown {
  const code = replyCodeOf(cause);
  if (code === undefined) return wire.lost.reason ?? cause;
  const [server, said] = [
    `Redis at ${nameOf(wire.endpoint)}`,
    describeError(cause).replace(/ script: [0-9a-f]{40}.*/, ''),
  ];
  const because = (reason: string, message: string) => new PlatformError(reason, message, { cause });
  // What it says of AUTH may hold a part of the password.
  if (command === 'AUTH' || code === 'NOAUTH') {
    return because(BROKER_REASONS.badCredentials, `${server} refused the credentials. Check username and password.`);
  }
  // Inside a script, a denial has no code of its own.
  if (code === 'NOPERM' || /^ERR (ACL failure|The user executing)/.test(said)) {
    return because(BROKER_REASONS.notAllowed, `${server} does not let this user do its work: ${said}`);
  }
  if (code === 'LOADING' || code === 'BUSY') return because(BROKER_REASONS.unreachable, `${server} says: ${said}`);
  if (code === 'OOM') return because(BROKER_REASONS.full, `${server} has reached maxmemory.`);
  if (code === 'WRONGTYPE') {
    const advice = 'Use messageQueueType redis for lists, and redis-streams for streams.';
    return because(BROKER_REASONS.invalid, `A topic's key holds another kind of value. ${advice}`);
  }
  if (code === 'MOVED' || code === 'CROSSSLOT') {
    return because(BROKER_REASONS.invalid, `${server} is part of a Redis Cluster, which triggers cannot read.`);
  }
  // After a failover, the same name leads to another server.
  if (code === 'READONLY') queueMicrotask(() => wire.lose(cause));
  return because(BROKER_REASONS.refused, `${server} refused ${command}: ${said}`);
}

/** Text in the reply comes as bytes. The command is sent once: after a failure, it may or may not have run. */
export function send<T>({ client, wire }: Session<Redis>, words: [string, ...Argument[]], waitMs = 0): Promise<T> {
  const [command, ...args] = words;
  const reply = client.callBuffer(command, args).catch((error) => {
    throw refusal(wire, command, error);
  });
  return wire.answer(reply as Promise<T>, waitMs + ANSWER_MS);
}

async function clientOn(socket: Socket, wire: Wire): Promise<Redis> {
  const client = new Redis({
    Connector: class extends AbstractConnector {
      constructor() {
        super(0);
      }
      connect = async () => socket;
    },
    lazyConnect: true,
    // It must neither reconnect, nor send a command again, nor follow the server to another address.
    retryStrategy: null,
    autoResendUnfulfilledCommands: false,
    enableOfflineQueue: false,
    maintNotifications: 'disabled',
    protocol: 2,
    enableReadyCheck: false,
    disableClientInfo: true,
  });
  client.on('error', (error) => wire.lose(error));
  await wire.answer(client.connect());
  return client;
}

function addressOf(connection: Connection): string {
  const [address, host] = [connection.get('address'), connection.get('host')];
  if (address) return address;
  if (host) return nameOf({ host, port: integerOf(connection, 'port', 1, 65_535) ?? PORTS.redis });
  throw invalid('Set address, such as redis.example.com:6379. Sentinel and Redis Cluster are not served.');
}

export function serverOf({ connection, clock, limits }: QueuesContext) {
  const url = parseServerUrl('address', addressOf(connection), PORTS);
  if (!/^\d*$/.test(url.path)) throw invalid('The path of address must be the number of a database.');
  const tls = tlsOf(connection, url.scheme === 'rediss');
  const username = connection.get('username') ?? url.username;
  // Where passwordFromEnv names no key, it is the password itself, as for Fission's connector.
  const password = connection.get('password') ?? connection.get('passwordFromEnv') ?? url.password;
  const database = integerOf(connection, 'databaseIndex', 0, MAX_DATABASE) ?? Number(url.path);

  async function greet(wire: Wire): Promise<Redis> {
    const inspect = followReplies(limits);
    const socket = tls ? await wire.secure(await wire.dial(), tls, inspect) : await wire.dial(inspect);
    const session = { wire, client: await clientOn(socket, wire) };
    // Left to the client, a database that cannot be selected would silently be database 0.
    if (username || password) await send(session, ['AUTH', ...(username ? [username] : []), password ?? '']);
    if (database) await send(session, ['SELECT', database]);
    return session.client;
  }

  return {
    secrets: [password],
    newLink: (): RedisLink => new Link({ connection, clock, greet, endpoints: () => [url] }),
  };
}
