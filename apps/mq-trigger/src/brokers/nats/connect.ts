import { describeError, PlatformError } from '@isomer/service';
import { JetStreamApiCodes, JetStreamApiError, jetstream, jetstreamManager } from '@nats-io/jetstream';
import {
  AuthorizationError,
  type ConnectionOptions,
  credsAuthenticator,
  type NatsConnection,
  NatsConnectionImpl,
  nkeyAuthenticator,
  PermissionViolationError,
  setTransportFactory,
  UserAuthenticationExpiredError,
} from '@nats-io/transport-node';
import { BROKER_REASONS, type Connection, invalid } from '../driver.ts';
import type { QueuesContext } from '../queues/broker.ts';
import { Link } from '../queues/link.ts';
import { type Endpoint, nameOf, parseServerUrl, type ServerUrl, tlsOf } from '../queues/settings.ts';
import { ANSWER_MS, type Wire } from '../queues/wire.ts';
import { openTransport } from './transport.ts';

const PORTS = { nats: 4222, tls: 4222 };
const MAX_SERVERS = 16;
const PING_MS = 10_000;

export type NatsLink = Link<NatsConnection>;

function credentialsOf(connection: Connection, urls: readonly ServerUrl[]) {
  const inUrl = urls.find(({ username }) => username);
  const [creds, seed] = [connection.get('creds'), connection.get('nkey')];
  const pass = connection.get('password') ?? inUrl?.password;
  // A user without a password in a URL is a token.
  const token = connection.get('token') ?? (pass ? undefined : inUrl?.username);
  const secrets = [pass, token, creds, seed];
  if (!creds && !seed) {
    const user = connection.get('username') ?? inUrl?.username;
    return { secrets, login: (token ? { token } : { user, pass }) satisfies ConnectionOptions };
  }
  try {
    // The parser of a credentials file wants the line end that trimming took.
    const authenticator = (creds ? credsAuthenticator : nkeyAuthenticator)(
      Buffer.from(creds ? `${creds}\n` : `${seed}`),
    );
    authenticator('trial');
    return { secrets, login: { authenticator } };
  } catch {
    throw invalid(
      creds ? 'creds must be the text of a NATS credentials file.' : 'nkey must be the seed of a user key.',
    );
  }
}

/** The other servers of a cluster, as one of them names them. */
function endpointsIn(urls: unknown): Endpoint[] {
  return (Array.isArray(urls) ? urls : []).slice(0, MAX_SERVERS).flatMap((url) => {
    try {
      return parseServerUrl('', url, PORTS);
    } catch {
      return [];
    }
  });
}

export function linkTo({ connection, clock, limits }: QueuesContext) {
  const texts = connection.get('natsServer')?.split(',') ?? [];
  if (texts.length === 0) throw invalid('Set natsServer, such as nats://nats.example.com:4222.');
  if (texts.length > MAX_SERVERS) throw invalid(`natsServer may name ${MAX_SERVERS} servers at most.`);
  const urls = texts.map((text) => parseServerUrl('natsServer', text.trim(), PORTS));
  const isInUrl = urls.some(({ scheme }) => scheme === 'tls');
  const tls = tlsOf(connection, isInUrl);
  const { login, secrets } = credentialsOf(connection, urls);
  let advertised: Endpoint[] = [];

  async function greet(wire: Wire): Promise<NatsConnection> {
    const transport = await openTransport(wire, tls, limits);
    // A connection takes the factory as it is made, so the next call cannot change this one's.
    setTransportFactory({ factory: () => transport });
    const connecting = NatsConnectionImpl.connect({
      ...login,
      name: 'isomer',
      reconnect: false,
      // After a failed handshake it would try the advertised servers on this same transport, without end.
      ignoreClusterUpdates: true,
      noAsyncTraces: true,
      timeout: ANSWER_MS,
      pingInterval: PING_MS,
    });
    const client = await connecting.catch((error) => {
      if (!(error instanceof AuthorizationError || error instanceof UserAuthenticationExpiredError)) throw error;
      const message = `NATS at ${nameOf(wire.endpoint)} refused the credentials. Check those in natsServer or the Secret.`;
      throw new PlatformError(BROKER_REASONS.badCredentials, message);
    });
    // Under TLS they must prove the name that we were given. One that they chose themselves would prove nothing.
    const certifiedAs = wire.endpoint.certifiedAs ?? wire.endpoint.host;
    advertised = endpointsIn(transport.advertised).map(({ host, port }) => ({ host, port, certifiedAs }));
    return client;
  }

  return { secrets, link: new Link({ connection, clock, greet, endpoints: () => [...urls, ...advertised] }) };
}

/** JetStream's client is typed for an earlier release of the core client, whose calls ours still has. */
const forJetStream = (client: NatsConnection) => client as unknown as Parameters<typeof jetstream>[0];

export const apiOf = (client: NatsConnection) =>
  jetstreamManager(forJetStream(client), { checkAPI: false, timeout: ANSWER_MS });

export const publisherOf = (client: NatsConnection) => jetstream(forJetStream(client), { timeout: ANSWER_MS });

export const apiCodeOf = (error: unknown) => (error instanceof JetStreamApiError ? error.code : undefined);

/** Nobody at the server listens where a request went. */
export function isUnheard(error: unknown): boolean {
  // JetStream's client renames this error only if it shares our copy of the core client.
  return Object(error).name === 'JetStreamNotEnabled' || Object(error).isNoResponders?.() === true;
}

/** Gives a refusal its reason. `doing` goes on from "NATS does not let us". */
export function refusal(error: unknown, doing: string): unknown {
  const denial = [error, Reflect.get(Object(error), 'cause')].find((e) => e instanceof PermissionViolationError);
  if (denial) {
    // An inbox has a new name each time, which would make each try a new condition.
    const subject = denial.subject.replace(/^_INBOX\..*/, '_INBOX.>');
    const message = `NATS does not let us ${doing}. Allow its user "${subject}" (${denial.operation}).`;
    return new PlatformError(BROKER_REASONS.notAllowed, message);
  }
  if (isUnheard(error) || apiCodeOf(error) === JetStreamApiCodes.JetStreamNotEnabledForAccount) {
    return new PlatformError(
      BROKER_REASONS.refused,
      `NATS does not let us ${doing}: JetStream is off for this account.`,
    );
  }
  if (!(error instanceof JetStreamApiError)) return error;
  return new PlatformError(BROKER_REASONS.refused, `NATS does not let us ${doing}: ${describeError(error)}.`);
}
