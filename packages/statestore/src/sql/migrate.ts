import { hash } from 'node:crypto';
import { type Kysely, sql } from 'kysely';
import { StoreError } from '../store.ts';
import type { Engine } from './engine.ts';
import type { Migration } from './migrations.ts';
import type { Tables } from './tables.ts';

export function checksumOf(statements: readonly string[]): string {
  return hash('sha256', statements.join(';').replace(/\s+/g, ' '));
}

/** Applies the missing steps, all or none, one process at a time. Steps of a later release are left in peace. */
export function migrate(db: Kysely<Tables>, engine: Engine, migrations: readonly Migration[]): Promise<void> {
  return db.transaction().execute(async (transaction) => {
    await engine.lock(transaction, 'migrations');
    await sql`create table if not exists isomer_migrations (version integer primary key, checksum text not null)`.execute(
      transaction,
    );
    const applied = await transaction.selectFrom('isomer_migrations').selectAll().execute();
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
      await transaction.insertInto('isomer_migrations').values(step).execute();
    }
  });
}
