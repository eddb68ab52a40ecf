// A real PostgreSQL on loopback, with its default durability. The benchmark uses it too, so nothing here needs jest.

import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { listen } from '@isomer/service';
import pg from 'pg';
import { fetchProgram, HOST } from './daemon.ts';

export interface Postgres extends AsyncDisposable {
  /** Of the database `postgres`, as a superuser. */
  readonly dsn: string;
  /** Resolves to the DSN of a new, empty database. */
  createDatabase(): Promise<string>;
  /** `fast` ends the sessions and writes a checkpoint. `immediate` is a crash, from which `start` recovers. */
  stop(mode: 'fast' | 'immediate'): Promise<void>;
  /** On the same port and data. Resolves once it takes queries. */
  start(): Promise<void>;
}

const USER = 'isomer';
const START_MS = 60_000;
const SIGNALS = { fast: 'SIGINT', immediate: 'SIGQUIT' } as const;
const FETCH = 'fetch_tool postgresql-18 "PostgreSQL 18" postgresql=18 https://www.postgresql.org/download/';
// Byte order is not this collation's order, so a query that forgets to ask for it shows.
const LOCALE = ['--encoding=UTF8', '--locale=C', '--locale-provider=icu', '--icu-locale=en-US'];

const run = promisify(execFile);

/** The path of a program such as `pgbench`, in the tool cache: one on PATH may be of any version. */
export async function postgresProgram(name: string): Promise<string> {
  return join(await fetchProgram(FETCH), 'postgresql-18', 'bin', name);
}

/** The rows of one statement, on a connection of its own. */
export async function query(dsn: string, text: string, values?: unknown[]): Promise<pg.QueryResultRow[]> {
  const client = new pg.Client(dsn);
  client.on('error', () => {}); // The query rejects as well.
  try {
    await client.connect();
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** PostgreSQL refuses root, and no other user can read root's cache. In a user namespace, root has another number. */
function unprivileged(program: string, args: string[]): [string, string[]] {
  if (process.getuid?.() !== 0) return [program, args];
  return ['unshare', ['--user', '--map-user=65534', '--map-group=65534', program, ...args]];
}

/** `settings` are those of postgresql.conf. */
export async function startPostgres(settings: Record<string, string | number> = {}): Promise<Postgres> {
  const [initdb, postgres] = [await postgresProgram('initdb'), await postgresProgram('postgres')];
  const directory = await mkdtemp(join(tmpdir(), 'isomer-postgres-'));
  const data = join(directory, 'data');
  const options = { cwd: directory, env: { PATH: process.env.PATH } };
  const password = randomUUID();
  const { port, close } = await listen(createServer(), { host: HOST, port: 0 });
  const dsnOf = (database: string) => `postgres://${USER}:${password}@${HOST}:${port}/${database}`;
  const dsn = dsnOf('postgres');
  const flags = Object.entries({ listen_addresses: HOST, port, unix_socket_directories: '', ...settings });
  let stopServer: Postgres['stop'] | undefined;
  let databases = 0;

  async function start(): Promise<void> {
    if (stopServer) return;
    const args = ['-D', data, ...flags.map(([name, value]) => `--${name}=${value}`)];
    const child = spawn(...unprivileged(postgres, args), { ...options, stdio: ['ignore', 'ignore', 'pipe'] });
    await once(child, 'spawn');
    const abandon = () => child.kill(SIGNALS.immediate);
    process.once('exit', abandon);
    const closed = once(child, 'close').then(() => {
      process.off('exit', abandon);
      stopServer = undefined;
    });
    stopServer = (mode) => {
      child.kill(SIGNALS[mode]);
      return closed;
    };
    let log = '';
    child.stderr.on('data', (chunk) => {
      log = (log + chunk).slice(-4000);
    });
    for (const deadline = Date.now() + START_MS; ; await sleep(20)) {
      try {
        await query(dsn, 'select 1');
        return;
      } catch (cause) {
        if (!stopServer || Date.now() > deadline) throw new Error(`PostgreSQL did not start:\n${log}`, { cause });
      }
    }
  }

  async function dispose(): Promise<void> {
    await stopServer?.('immediate');
    await rm(directory, { recursive: true, force: true });
  }

  try {
    await writeFile(join(directory, 'password'), password);
    const access = [`--username=${USER}`, '--pwfile=password', '--auth=scram-sha-256'];
    // --no-sync is only about the files that initdb makes. The server still flushes every commit.
    await run(...unprivileged(initdb, ['--no-sync', ...access, ...LOCALE, data]), options).finally(close);
    await start();
  } catch (error) {
    await dispose();
    throw error;
  }

  return {
    dsn,
    start,
    stop: async (mode) => stopServer?.(mode),
    async createDatabase() {
      const name = `test_${++databases}`;
      await query(dsn, `create database ${name}`);
      return dsnOf(name);
    },
    [Symbol.asyncDispose]: dispose,
  };
}
