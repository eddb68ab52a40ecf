import { mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { eventually } from '@isomer/service/testing';
import { expect, test } from '@jest/globals';
import { backendConformance } from './backend-conformance.ts';
import { filesIn, newPath, read, sha256, startStorage } from './support.ts';

function place(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

backendConformance('folder', () => {
  const variables = { STORAGE_DIRECTORY: newPath(), STORAGE_FISSION_DIRECTORY: newPath() };
  function leaveAsFission(key, content) {
    place(join(variables.STORAGE_FISSION_DIRECTORY, key), content);
    return `/fission/fission-functions/${key}`;
  }
  return { variables, leaveAsFission };
});

test('archives in the layout of release 0.1 are served', async () => {
  const directory = newPath();
  place(join(directory, `team/older.${sha256('code')}`), 'code');
  const { service } = await startStorage({ STORAGE_DIRECTORY: directory });
  expect(String(await read(service, 'team/older'))).toBe('code');
});

test('the unfinished files of a replica go once it has been silent for an hour', async () => {
  const { directory, clock } = await startStorage();
  for (const [replica, minutes] of Object.entries({ gone: 61, alive: 11 })) {
    place(join(directory, '_partial', replica, replica), 'half');
    const time = new Date(Date.now() - minutes * 60_000);
    utimesSync(join(directory, '_partial', replica), time, time);
  }
  await clock.advance(10 * 60_000);
  await eventually(() => expect(filesIn(directory).map(({ name }) => name)).toEqual(['alive']));
});
