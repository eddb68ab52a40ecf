import { once } from 'node:events';
import { createServer, connect as dial, type Socket } from 'node:net';
import { electLeader, type KubeClient } from '@isomer/controller';
import { aborted, type Registry, type RunningService, type ServiceContext } from '@isomer/service';

const LEASE = 'isomer-executor';
/** A standby takes over within an eighth of this from a leader that stops, and after all of it from one that dies. */
const LEASE_SECONDS = 15;
const MAX_CONNECTIONS = 4096;
const DIAL_MS = 2000;

export const TERM_HOST = '127.0.0.1';

export interface Term extends RunningService {
  /** On `TERM_HOST`. Connections to the executor's own port are passed on to it. */
  port: number;
}

export interface LeadershipOptions extends ServiceContext {
  /** Each call makes a new client. */
  connect(): Promise<KubeClient>;
  /** Where the Lease is. */
  namespace: string;
  podName: string;
  /** Where the other executors reach this one. All of them listen on the same port. */
  podIp: string;
  host: string;
  port: number;
  lead(client: KubeClient): Promise<Term>;
}

/** A Lease says only who holds it, so the name carries its address. A restarted container takes it back at once. */
const identityOf = ({ podName, podIp }: LeadershipOptions) => `${podName}_${podIp}`;
const addressIn = (identity: string | undefined) => identity?.split('_')[1];

function forward(socket: Socket, host: string, port: number): void {
  const leader = dial({ host, port, timeout: DIAL_MS, noDelay: true });
  leader.on('connect', () => leader.setTimeout(0));
  leader.on('timeout', () => leader.destroy());
  for (const [from, to] of [
    [socket, leader],
    [leader, socket],
  ] as const) {
    from.pipe(to);
    from.on('error', () => to.destroy());
    from.on('close', () => to.destroySoon());
  }
}

/** Runs `work`, and then drops the metrics that it registered, so that the next term can register them again. */
async function withOwnMetrics(registry: Registry, work: () => Promise<void>): Promise<void> {
  const names = () => registry.getMetricsAsArray().map(({ name }) => name);
  const before = new Set(names());
  await work().finally(() => {
    for (const name of names()) if (!before.has(name)) registry.removeSingleMetric(name);
  });
}

/**
 * Runs the executor for as long as this process holds the Lease. A standby passes its connections on to the leader, so
 * every replica can be ready, and a rolling update needs no moment without one.
 */
export async function contend(options: LeadershipOptions): Promise<RunningService> {
  const { namespace, podIp, host, port, registry, clock, log } = options;
  const leaseClient = await options.connect();
  const sockets = new Set<Socket>();
  let term: Term | undefined;
  let isStopping = false;

  async function serveTerm(over: AbortSignal): Promise<void> {
    // These lead to an executor that has lost the Lease, and may not know it yet.
    for (const socket of sockets) socket.destroy();
    const client = await options.connect();
    // Closing the client is what stops a deposed leader's writes. One that is only stopping still has the Lease.
    void aborted(over).then(() => (isStopping && term ? undefined : client.close()));
    try {
      term = await options.lead(client);
      await aborted(over);
    } finally {
      const ended = term;
      term = undefined;
      await ended?.stop().finally(() => client.close());
      await client.close();
    }
  }

  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
    socket.on('error', () => socket.destroy());
    const leader = addressIn(election.holder);
    if (term) forward(socket, TERM_HOST, term.port);
    else if (leader && leader !== podIp && !election.isLeader) forward(socket, leader, port);
    else socket.destroy();
  });
  server.maxConnections = MAX_CONNECTIONS;
  const election = electLeader(
    leaseClient,
    { namespace, name: LEASE, identity: identityOf(options), leaseSeconds: LEASE_SECONDS, clock, log },
    (over) => withOwnMetrics(registry, () => serveTerm(over)),
  );
  await once(server.listen({ host, port }), 'listening');

  return {
    async stop() {
      isStopping = true;
      await election.stop();
      server.close();
      for (const socket of sockets) socket.destroy();
      await leaseClient.close();
    },
  };
}
