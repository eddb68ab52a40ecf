import type { PostgresPool, PostgresPoolClient } from 'kysely';
import type { ClientConfig, Pool, PoolClient } from 'pg';
import type { Sockets } from './postgres-sockets.ts';

const CONNECTIONS = 10;
/** For a new connection, or for a turn on one. */
const CONNECT_MS = 5000;
const STATEMENT_MS = 15_000;
const INT8 = 20;

/**
 * A queue's table swings between empty and huge faster than its statistics follow, and every statement has an index
 * to walk, so the planner is given no other choice. A process that freezes in a transaction loses its locks.
 */
const SESSION = `
  set statement_timeout = ${STATEMENT_MS}; set idle_in_transaction_session_timeout = 10000;
  set default_transaction_isolation = 'read committed'; set bytea_output = hex; set jit = off;
  set enable_seqscan = off; set enable_bitmapscan = off; set enable_hashjoin = off; set enable_mergejoin = off`;

export async function loadPg(dsn: string, sockets: Sockets) {
  const { default: pg } = await import('pg');
  const types = new pg.TypeOverrides();
  types.setTypeParser(INT8, Number);
  const config: ClientConfig = {
    connectionString: dsn,
    fallback_application_name: 'isomer-statestore',
    connectionTimeoutMillis: CONNECT_MS,
    query_timeout: STATEMENT_MS + 1000,
    keepAlive: true,
    keepAliveInitialDelayMillis: 3000,
    stream: () => sockets.create(),
    types,
  };
  return { pg, config };
}

/** A connection on which the server did not answer is closed at once, so that nothing else waits behind that query. */
function guarded(client: PoolClient, onBroken: () => void): PostgresPoolClient {
  let failure: Error | undefined;
  const query = async (text: string, parameters: readonly unknown[]) => {
    if (failure) throw failure;
    try {
      return await client.query(text, [...parameters]);
    } catch (error) {
      if (!isRefusal(error)) {
        failure = error as Error;
        onBroken();
      }
      throw error;
    }
  };
  // Kysely's type also has cursors, which we never use.
  return { query, release: () => client.release(failure) } as unknown as PostgresPoolClient;
}

/** The server has refused one statement, and the connection is sound. Classes 08 and 57P end the connection. */
function isRefusal(error: unknown): boolean {
  return 'severity' in Object(error) && !/^(08|57P|25P03)/.test(Object(error).code);
}

export async function openPool(dsn: string, sockets: Sockets): Promise<PostgresPool> {
  const { pg, config } = await loadPg(dsn, sockets);
  const pool: Pool = new pg.Pool({ ...config, max: CONNECTIONS, idleTimeoutMillis: 60_000 });
  // A connection that breaks between queries leaves the pool, or fails its next query.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  // When one breaks, the rest are replaced: if the server has vanished, each would take a timeout to find out.
  let generation = 0;
  const generations = new WeakMap<PoolClient, number>();

  async function connect(): Promise<PostgresPoolClient> {
    const client = await pool.connect();
    const born = generations.get(client) ?? generation;
    if (born < generation) {
      client.release(true);
      return connect();
    }
    if (!generations.has(client)) {
      await client.query(SESSION).catch((error: Error) => {
        client.release(error);
        throw error;
      });
      generations.set(client, born);
    }
    return guarded(client, () => {
      generation = Math.max(generation, born + 1);
    });
  }
  return { options: pool.options, connect, end: () => pool.end() };
}
