import { readdirSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { foldersUnder } from '../src/settings.ts';
import { warmUp } from '../src/warm-up.ts';
import { newFolder } from './harness.ts';

test.each(['file', 'zip'])('the rehearsal with a %s succeeds, and leaves nothing behind', async (sample) => {
  const folders = foldersUnder(newFolder());
  await warmUp({ podUid: 'pod', namespace: 'team', folders }, sample);
  expect(readdirSync(folders.state)).toEqual([]);
});
