import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { openStore } from '@isomer/statestore';
import { postgresProgram } from '../services/postgres.ts';

/** One call's three writes, each committed alone. Each client knows its own row, so none has to look for one. */
const SCRIPT = `
insert into isomer_messages (id, queue, namespace, lane, due_at, enqueued_at, body)
  values ('asyncinv/' || replace(uuidv7()::text, '-', ''), 'asyncinv', 'default', 'f', 1, 1, repeat('x', 400)::bytea)
  returning id \\gset
update isomer_messages set state = 'leased', due_at = 2, epoch = epoch + 1, attempts = attempts + 1
  where id = :id returning body;
update isomer_messages set state = 'done', due_at = null, settled_at = 3, expires_at = 4, body = '',
  result = repeat('x', 120)::bytea where id = :id and epoch = 1;
`;

/** Connecting counts against its time, though not against its rate. */
const CONNECT_SECONDS = 2;

/** Calls a second that PostgreSQL could store with nothing else to do. `dsn` is of a database for this alone. */
export async function pgbench(dsn: string, directory: string, load: { connections: number; seconds: number }) {
  await using store = openStore({ driver: 'postgres', dsn, sweepMs: 0 });
  await store.ready();
  const script = join(directory, 'call.sql');
  await writeFile(script, SCRIPT);
  const options = [
    '--no-vacuum',
    '--protocol=prepared',
    `--client=${load.connections}`,
    `--time=${load.seconds + CONNECT_SECONDS}`,
  ];
  const env = { PGOPTIONS: '-c enable_seqscan=off' };
  const program = await postgresProgram('pgbench');
  const { stdout } = await promisify(execFile)(program, [...options, `--file=${script}`, dsn], { env });
  const perSecond = /^tps = ([\d.]+)/m.exec(stdout)?.[1];
  if (!perSecond) throw new Error(`pgbench finished no call:\n${stdout}`);
  return Number(perSecond);
}
