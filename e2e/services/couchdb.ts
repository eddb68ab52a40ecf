// A real CouchDB on loopback. Its node has no name, so Erlang opens no other port and starts no epmd.

import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { eventually } from '@isomer/service/testing';
import { freePort, stopProcess } from '../support/services.ts';
import { fetchProgram, HOST } from './daemon.ts';

export interface CouchdbServer extends AsyncDisposable {
  readonly url: string;
  readonly username: string;
  readonly password: string;
  /** As the admin. A string is sent as it is. Resolves to the answer's text, and rejects unless that is a 2xx. */
  request(method: string, path: string, body?: unknown): Promise<string>;
  /** A crash. */
  kill(): Promise<void>;
  /** On the same port and data. Resolves once it takes requests. */
  start(): Promise<void>;
  /** Until `resume`, it takes connections and answers nothing. */
  hang(): void;
  resume(): void;
}

const FETCH = 'fetch_tool couchdb-3 "CouchDB 3" couchdb=3 https://couchdb.apache.org';
const VM_ARGS = '+Bd -noinput -start_epmd false +S 2 +sbwt none +sbwtdcpu none +sbwtdio none';

export async function startCouchdb(): Promise<CouchdbServer> {
  const home = join(await fetchProgram(FETCH), 'couchdb-3', 'lib', 'couchdb');
  const directory = await mkdtemp(join(tmpdir(), 'isomer-couchdb-'));
  // The password has what a URL must escape.
  const [username, password, port] = ['admin', `p@ss/${randomUUID()}`, await freePort()];
  const url = `http://${HOST}:${port}`;
  const settings = {
    couchdb: { single_node: true, database_dir: directory, view_index_dir: directory },
    cluster: { q: 1, n: 1 },
    chttpd: { bind_address: HOST, port },
    smoosh: { state_dir: directory },
    log: { level: 'error' },
    admins: { [username]: password },
  };
  const lines = Object.entries(settings).flatMap(([section, values]) => [
    `[${section}]`,
    ...Object.entries(values).map(([name, value]) => `${name} = ${value}`),
  ]);
  await writeFile(join(directory, 'local.ini'), `${lines.join('\n')}\n`);
  await writeFile(join(directory, 'vm.args'), VM_ARGS);
  const env = {
    PATH: process.env.PATH,
    HOME: directory,
    ERL_CRASH_DUMP_SECONDS: '0',
    COUCHDB_ARGS_FILE: join(directory, 'vm.args'),
    COUCHDB_INI_FILES: `${join(home, 'etc', 'default.ini')} ${join(directory, 'local.ini')}`,
  };
  const headers = { authorization: `Basic ${btoa(`${username}:${password}`)}`, 'content-type': 'application/json' };
  let child: ChildProcess | undefined;

  async function request(method: string, path: string, body?: unknown): Promise<string> {
    const text = typeof body === 'string' ? body : JSON.stringify(body);
    const response = await fetch(url + path, { method, headers, body: text });
    const answer = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${answer}`);
    return answer;
  }

  async function start(): Promise<void> {
    const started = spawn(join(home, 'bin', 'couchdb'), { env, stdio: ['ignore', 'pipe', 'pipe'] });
    await once(started, 'spawn');
    child = started;
    const abandon = () => started.kill('SIGKILL');
    process.once('exit', abandon);
    started.once('exit', () => process.off('exit', abandon));
    let log = '';
    for (const output of [started.stdout, started.stderr]) {
      output.on('data', (chunk) => {
        log = (log + chunk).slice(-4000);
      });
    }
    const isUp = await eventually(async () => {
      if (started.exitCode === null) await request('GET', '/_users/_design/_auth');
      return started.exitCode === null;
    }, 50_000).catch(() => false);
    if (!isUp) throw new Error(`CouchDB did not start:\n${log}`);
  }

  async function kill(): Promise<void> {
    if (child) await stopProcess(child, 'SIGKILL');
  }

  async function dispose(): Promise<void> {
    await kill();
    await rm(directory, { recursive: true, force: true });
  }

  await start().catch(async (error) => {
    await dispose();
    throw error;
  });
  return {
    url,
    username,
    password,
    request,
    kill,
    start,
    hang: () => void child?.kill('SIGSTOP'),
    resume: () => void child?.kill('SIGCONT'),
    [Symbol.asyncDispose]: dispose,
  };
}
