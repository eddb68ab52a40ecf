import { hash } from 'node:crypto';
import { type Kysely, sql } from 'kysely';
import { StoreError } from '../store.ts';
import type { Engine } from './engine.ts';
import type { Migration } from './migrations.ts';

export function checksumOf(statements: readonly string[]): string {
  return hash('sha256', statements.join(';').replace(/\s+/g, ' '));
}

/** Applies the missing steps, all or none, one process at a time. Steps of a later release are left in peace. */
export function migrate<Schema>(
  db: Kysely<Schema>,
  engine: Engine,
  migrations: readonly Migration[],
  ledger = 'isomer_migrations',
): Promise<void> {
  const table = sql.table(ledger);
  return db.transaction().execute(async (transaction) => {
    await engine.lock(transaction, 'migrations');
    await sql`create table if not exists ${table} (version integer primary key, checksum text not null)`.execute(
      transaction,
    );
    const { rows: applied } = await sql<{ version: number; checksum: string }>`select * from ${table}`.execute(
      transaction,
    );
    for (const [index, migration] of migrations.entries()) {
      const statements = migration(engine.types);
      const step = { version: index + 1, checksum: checksumOf(statements) };
      const recorded = applied.find(({ version }) => version === step.version);
      if (recorded?.checksum === step.checksum) continue;
      if (recorded) {
        const message = `The database had another migration ${step.version} than this release has.`;
        throw new StoreError(
          'STORE_SCHEMA_MISMATCH',
          `${message} Run the build that made it, or use another database.`,
        );
      }
      for (const statement of statements) await sql.raw(statement).execute(transaction);
      await sql`insert into ${table} (version, checksum) values (${step.version}, ${step.checksum})`.execute(
        transaction,
      );
    }
  });
}
