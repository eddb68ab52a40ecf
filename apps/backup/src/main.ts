// `dump` prints a backup, and `restore` reads one from its input. The chart's pods run them: see docs/backup.md.
import { pipeline } from 'node:stream/promises';
import { connect } from '@isomer/controller';
import { PLATFORM_NAMESPACE } from '@isomer/protocol/discovery';
import { storeFrom, storeSettings } from '@isomer/protocol/state-store';
import { namespaceSettings } from '@isomer/protocol/tenancy';
import { systemClock as clock, createLogger, logFatal, logProcessTrouble, parseSettings } from '@isomer/service';
import { collect } from './collect.ts';
import { readBackup, writeBackup } from './format.ts';
import { restore } from './restore.ts';

/** The script goes on after this one, since all else is in place. */
const SOME_REFUSED = 3;

const log = createLogger({ variables: process.env }).child({ service: 'backup' });
logProcessTrouble(log);

async function run(command: string | undefined): Promise<number> {
  if (command !== 'dump' && command !== 'restore') {
    log.error('Usage: main.mjs dump > FILE, or main.mjs restore < FILE');
    return 2;
  }
  const { POD_NAMESPACE: home = PLATFORM_NAMESPACE, FISSION_RESOURCE_NAMESPACES: listed } = parseSettings(
    namespaceSettings,
    process.env,
  );
  const client = await connect({});
  try {
    if (command === 'dump') {
      const takenAt = new Date(clock.now()).toISOString();
      await pipeline(writeBackup({ takenAt, home }, collect(client, { home, listed })), process.stdout);
      return 0;
    }
    const backup = await readBackup(process.stdin.setEncoding('utf8'));
    const store = storeFrom(parseSettings(storeSettings, process.env), { clock, log });
    const refused = await restore(backup, { client, home, kv: store?.kv, clock }).finally(() => store?.close());
    for (const sentence of refused) log.warn(`Not restored: ${sentence}`);
    log.info(
      `Restored ${backup.objects.length - refused.length} of ${backup.objects.length} objects, as of ${backup.takenAt}.`,
    );
    return refused.length > 0 ? SOME_REFUSED : 0;
  } finally {
    await client.close();
  }
}

process.exitCode = await run(process.argv[2]).catch((error: unknown) => {
  logFatal(log, error);
  return 1;
});
