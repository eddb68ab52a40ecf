import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { Kysely } from 'kysely';
import { openStore } from '../src/index.ts';
import { checksumOf, migrate } from '../src/sql/migrate.ts';
import { MIGRATIONS } from '../src/sql/migrations.ts';
import { postgresEngine } from '../src/sql/postgres.ts';
import { sqliteEngine } from '../src/sql/sqlite.ts';

const directory = mkdtempSync(join(tmpdir(), 'isomer-migrations-'));
afterAll(() => rmSync(directory, { recursive: true }));
const scope = { namespace: 'a', owner: 'b', keyspace: 'c' };
const engines = [sqliteEngine(''), postgresEngine('', () => {})];

async function migrateFile(dsn, migrations) {
  const engine = sqliteEngine(dsn);
  const db = new Kysely({ dialect: engine.dialect });
  await migrate(db, engine, migrations).finally(() => db.destroy());
}

const ADDITIVE = /^(create (table|(unique )?index) |alter table \w+ add column (?!.*not null(?!.*default)))/s;

test('released migrations have not changed: add a line here for a new one, and never edit one', () => {
  expect(MIGRATIONS.map((step) => engines.map(({ types }) => checksumOf(step(types)).slice(0, 16)))).toEqual([
    ['bccfcb6582264d84', '679a83de9a5804cc'],
    ['5c7c607c8fa26f7f', '5c7c607c8fa26f7f'],
  ]);
});

test('every statement only adds', () => {
  for (const statement of MIGRATIONS.flatMap((step) => step(engines[0].types))) expect(statement).toMatch(ADDITIVE);
  const breaking = ['drop table a', 'alter table a rename b to c', 'alter table a add column b text not null'];
  expect(breaking.filter((statement) => ADDITIVE.test(statement))).toEqual([]);
});

test("this release works on a later release's database, and a step that fails leaves no trace", async () => {
  const dsn = join(directory, 'later.db');
  const later = ["alter table isomer_keys add column note text not null default ''"];
  await using before = openStore({ driver: 'sqlite', dsn });
  await before.kv.set(scope, 'k', Uint8Array.of(1));
  await expect(migrateFile(dsn, [...MIGRATIONS, () => [...later, 'not sql']])).rejects.toThrow('syntax');
  await migrateFile(dsn, [...MIGRATIONS, () => later]);
  await using after = openStore({ driver: 'sqlite', dsn });
  expect(await after.kv.set(scope, 'k', Uint8Array.of(2))).toEqual({ status: 'written', version: 2 });
  expect(statSync(dsn).mode & 0o777).toBe(0o600);
});

test('a database with another migration under the same number is refused', async () => {
  const dsn = join(directory, 'other.db');
  await migrateFile(dsn, [() => ['create table something_else (a text)']]);
  await using store = openStore({ driver: 'sqlite', dsn });
  await expect(store.ready()).rejects.toMatchObject({ code: 'STORE_SCHEMA_MISMATCH' });
});

test('a file that is no database is named, and the store works once it is moved away', async () => {
  const dsn = join(directory, 'damaged.db');
  writeFileSync(dsn, 'not a database '.repeat(100));
  await using store = openStore({ driver: 'sqlite', dsn });
  await expect(store.ready()).rejects.toMatchObject({
    code: 'STORE_UNAVAILABLE',
    message: expect.stringContaining(dsn),
  });
  rmSync(dsn);
  expect(await store.kv.get(scope, 'k')).toBeUndefined();
});

test('a DSN that is no URL is refused without being repeated', () => {
  expect(() => openStore({ driver: 'postgres', dsn: 'host=db password=secret' })).toThrow(
    /^(?!.*secret).*postgres:\/\/USER/,
  );
});
