import { expect, test } from '@jest/globals';
import { z } from 'zod';
import { describeError, logSettings, parseSettings, setting } from '../src/index.ts';

const schema = z.object({
  NAME: setting.text('isomer'),
  KEY: setting.optionalText(),
  ENABLED: setting.flag(false),
  WORKERS: setting.integer(4, 1, 16),
  PORT: setting.port(8888),
  HOSTS: setting.list(['localhost']),
});

test('unset and empty variables take their defaults, and unknown ones are ignored', () => {
  const defaults = { NAME: 'isomer', ENABLED: false, WORKERS: 4, PORT: 8888, HOSTS: ['localhost'] };
  expect(parseSettings(schema, { PATH: '/bin' })).toEqual(defaults);
  expect(parseSettings(schema, { NAME: '', KEY: '', PORT: '', HOSTS: undefined })).toEqual(defaults);
});

test('values are read as people write them', () => {
  const settings = parseSettings(schema, { ENABLED: 'True', WORKERS: '16', PORT: '0', HOSTS: 'a, b  c,' });
  expect(settings).toMatchObject({ ENABLED: true, WORKERS: 16, PORT: 0, HOSTS: ['a', 'b', 'c'] });
  expect(parseSettings(logSettings, { LOG_LEVEL: 'DEBUG' }).LOG_LEVEL).toBe('debug');
});

test.each(['-1', '65536', '1.5', '80x', 'tcp://10.0.0.1:80', 'Infinity'])('%s is not a port', (PORT) => {
  expect(() => parseSettings(schema, { PORT })).toThrow('PORT: expected a whole number from 0 to 65535');
});

test('every bad setting is reported at once, without its value', async () => {
  const parse = async () => parseSettings(schema, { ENABLED: 'hunter2', WORKERS: 'hunter2' });
  await expect(parse()).rejects.toMatchObject({ code: 'INVALID_SETTINGS' });
  const description = await parse().catch(describeError);
  expect(description).toMatch(/ENABLED: expected true or false\n {2}WORKERS: expected a whole number from 1 to 16/);
  expect(description).not.toContain('hunter2');
});

test('the address of a service must be an http or https URL', () => {
  const read = (URL) => parseSettings(z.object({ URL: setting.httpUrl('http://router') }), { URL }).URL;
  expect([read(''), read('https://edge:8443')]).toEqual(['http://router', 'https://edge:8443']);
  for (const bad of ['router', 'router:8889', 'ftp://router'])
    expect(() => read(bad)).toThrow('URL: expected an http or https URL');
});
