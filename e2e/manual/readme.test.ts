import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { follow } from './support/follow.ts';
import { isRun, parsePage, ROOT } from './support/pages.ts';

const markdown = readFileSync(join(ROOT, 'README.md'), 'utf8');

test('the README can be followed', async () => {
  const readme = parsePage('README.md', markdown);
  expect(readme.blocks.filter(isRun)).not.toEqual([]);
  await follow(readme);
}, 180_000);

test.each([
  ['isomer fn get absent', /page\.md:1: isomer fn get absent\nIt exited with 1/],
  ['echo one   # prints: two', /did not print "two"/],
  ['curl http://127.0.0.1:8888/absent', /It exited with 22/],
  ['isomer up --port 80', /only one `up`, with no port/],
  ['helm list', /Nothing was run, since it starts helm list/],
])('a page that says "%s" cannot', async (line, failure) => {
  await expect(follow(parsePage('page.md', `\`\`\`sh\n${line}\n\`\`\`\n`))).rejects.toThrow(failure);
});
