import { describeError, PlatformError } from '@isomer/service';
import { type Channel, type ChannelModel, connect } from 'amqplib';
import { BROKER_REASONS, invalid } from '../driver.ts';
import type { QueuesContext } from '../queues/broker.ts';
import { Link } from '../queues/link.ts';
import { nameOf, parseServerUrl, tlsOf } from '../queues/settings.ts';
import { verifying, type Wire } from '../queues/wire.ts';
import { handshake } from './handshake.ts';

const PORTS = { amqp: 5672, amqps: 5671 };
/** After two that are missed, RabbitMQ gives a replica's messages to another. */
const HEARTBEAT_SECONDS = { default: 10, max: 600 };
const MAX_FRAME_BYTES = 128 * 1024;
export const MAX_NAME_BYTES = 255;
export const REPLY_CODES = { accessRefused: 403, notFound: 404, preconditionFailed: 406 };

export type RabbitLink = Link<ChannelModel>;

/** amqplib gives the failures of a handshake no codes. */
function handshakeFailure(error: unknown, wire: Wire, vhost: string): unknown {
  const [server, said] = [`RabbitMQ at ${nameOf(wire.endpoint)}`, describeError(error)];
  if (/^Handshake terminated by server: 403|^SASL mechanism/.test(said)) {
    const message = `${server} refused the credentials. Check those in host, or username and password.`;
    return new PlatformError(BROKER_REASONS.badCredentials, message);
  }
  if (!said.startsWith('Expected ConnectionOpenOk; got <ConnectionClose')) return error;
  const message = `${server} does not let this user into virtual host "${vhost}". Check that it exists, and its permissions.`;
  return new PlatformError(BROKER_REASONS.notAllowed, message);
}

export function serverOf({ connection, clock }: QueuesContext) {
  const text = connection.get('host');
  if (!text) throw invalid('Set host, such as amqp://USER:PASSWORD@rabbitmq.example.com:5672/VHOST.');
  const url = parseServerUrl('host', text, PORTS);
  const tls = tlsOf(connection, url.scheme === 'amqps');
  const vhost = connection.get('vhostName') ?? (url.path || '/');
  const username = connection.get('username') ?? url.username;
  const password = connection.get('password') ?? url.password;
  const heartbeat = Number(url.query.get('heartbeat') ?? HEARTBEAT_SECONDS.default);
  if (!Number.isInteger(heartbeat) || heartbeat < 1 || heartbeat > HEARTBEAT_SECONDS.max) {
    throw invalid(`The heartbeat in host must be from 1 to ${HEARTBEAT_SECONDS.max} seconds.`);
  }

  async function greet(wire: Wire): Promise<ChannelModel> {
    const place = { protocol: tls ? 'amqps' : 'amqp', hostname: wire.address, port: url.port };
    const login = { username, password, vhost: encodeURIComponent(vhost) };
    const tuning = { heartbeat, frameMax: MAX_FRAME_BYTES, maxFrameSize: MAX_FRAME_BYTES };
    const socket = { noDelay: true, clientProperties: { connection_name: 'isomer' }, ...(tls && verifying(url, tls)) };
    return handshake(wire, () => connect({ ...place, ...login, ...tuning }, socket)).catch((error) => {
      throw handshakeFailure(error, wire, vhost);
    });
  }

  return {
    secrets: [password],
    newLink: (): RabbitLink => new Link({ connection, clock, greet, endpoints: () => [url] }),
  };
}

/** Of an error with which the server closed a channel. */
export function replyCodeOf(error: unknown): number | undefined {
  const { code } = Object(error);
  return typeof code === 'number' ? code : undefined;
}

export function checkQueueName(queue: string): void {
  if (Buffer.byteLength(queue) > MAX_NAME_BYTES) throw invalid(`A queue's name has ${MAX_NAME_BYTES} bytes at most.`);
}

export const noQueue = (queue: string) =>
  new PlatformError(BROKER_REASONS.noTopic, `RabbitMQ has no queue "${queue}" in this virtual host. Declare it.`);

/** Gives a refusal its reason. */
export function refusal(error: unknown, doing: 'read' | 'publish to', queue: string): unknown {
  const code = replyCodeOf(error);
  if (code === undefined) return error;
  if (code === REPLY_CODES.notFound) return noQueue(queue);
  const said = describeError(error).replace(/^.*? with message /, '');
  const reason = code === REPLY_CODES.accessRefused ? BROKER_REASONS.notAllowed : BROKER_REASONS.refused;
  return new PlatformError(reason, `RabbitMQ does not let us ${doing} queue "${queue}": ${said}`);
}

/** A refusal closes its channel. It also rejects the request that earned it, so the event needs only a listener. */
export async function channelOn<C extends Channel>(wire: Wire, opening: Promise<C>): Promise<C> {
  return (await wire.answer(opening)).on('error', () => {});
}
