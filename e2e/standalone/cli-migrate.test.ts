import { eventually } from '@isomer/service/testing';
import { afterAll, expect, test } from '@jest/globals';
import { textAt, User } from './cli-support.ts';

const user = new User({ resident: true });
afterAll(() => user.leave());

const AUTH = `23bc46b1-71f6-4ed5-8c54-816aa4f8c502:${'k'.repeat(64)}`;
const MANIFEST = `
project:
  namespace: acme
  credential: $WHISK_KEY
  packages:
    shop:
      inputs: { greeting: Hello }
      actions:
        greet: { function: greet.js, web: true, inputs: { mark: "!" } }
      apis:
        shop: { v1: { greeting: { greet: { method: get } } } }
`;

test('a manifest becomes a tenant whose action answers', async () => {
  const { url } = await user.up();
  user.write({
    'manifest.yaml': MANIFEST,
    'greet.js': 'function main(p) { return { body: p.greeting + p.name + p.mark }; }',
  });
  await user.ok('migrate openwhisk --manifest .', { variables: { WHISK_KEY: AUTH } });
  expect(await user.ok('migrate prepare')).toContain("tenant 'acme' created");
  await user.ok('spec apply --specdir from-openwhisk/specs --wait');
  await eventually(async () => expect(await textAt(`${url}/acme/shop/greet?name=Ann`)).toBe('HelloAnn!'));
  expect(JSON.parse(await textAt(`${url}/acme/v1/greeting?name=Bo`))).toEqual({ body: 'HelloBo!' });
  expect(await user.ok('migrate prepare')).toMatch(/unchanged.*up to date/s);

  await user.ok('tenant enable other');
  await user.ok('migrate openwhisk --manifest . --whisk-namespace other -o second');
  expect((await user.run('migrate prepare second')).stderr).toContain('"other" exists, and was not made for');
});
