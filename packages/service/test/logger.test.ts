import { expect, test } from '@jest/globals';
import { createLogger } from '../src/index.ts';

function loggerWith(options: Parameters<typeof createLogger>[0]) {
  const lines: string[] = [];
  const log = createLogger({ ...options, output: { write: (line) => void lines.push(line) } });
  return { log: log.child({ service: 'router' }), lines };
}

test('JSON is one object a line, from the chosen level up', () => {
  const { log, lines } = loggerWith({ format: 'json', level: 'warn' });
  log.info('hidden');
  log.warn({ route: '/a' }, 'slow');
  expect(lines.map((line) => JSON.parse(line))).toEqual([
    { level: 'warn', time: expect.stringMatching(/^\d{4}-.*Z$/), service: 'router', route: '/a', msg: 'slow' },
  ]);
});

test("text is for people, and a user's value cannot add a line or an escape sequence to it", () => {
  const { log, lines } = loggerWith({ format: 'text' });
  log.info({ name: 'a\n\u001b[2J', count: 2 }, 'deployed');
  expect(lines[0]).toMatch(/^\d\d:\d\d:\d\d\.\d{3} /);
  expect(lines[0]?.slice(13)).toBe('info  router: deployed name="a\\n\\u001b[2J" count=2\n');
});
