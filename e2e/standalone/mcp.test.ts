import { eventually } from '@isomer/service/testing';
import { afterAll, expect, test } from '@jest/globals';
import { connectAgent } from '../support/mcp.ts';
import { replying, User } from './cli-support.ts';

const user = new User({ resident: true });
afterAll(() => user.leave());

test('a deployed tool is called with an API key, is metered, and its session outlasts a kill', async () => {
  const platform = await user.up();
  const url = /^MCP: +(\S+)$/m.exec(await user.ok('status'))?.[1];
  user.write({
    'greet.js': replying(`'Hello, ' + ctx.request.body.name`),
    'schema.json': '\ufeff{"type": "object",\r\n"required": ["name"]}',
    'bad.json': '{"type": "object", "required": "name"}',
  });
  const tool = '--expose-as-mcp --tool-description Greets --tool-input-schema schema.json';
  const [deployed, key] = await Promise.all([
    user.run(`deploy greet.js --private ${tool}`),
    user.ok('apikey create agent --mcp'),
  ]);
  expect(deployed).toMatchObject({ code: 0, stderr: expect.stringContaining(`the URL ${url} and the header`) });
  const agent = await connectAgent(url, key);
  const greet = (args) => agent.callTool({ name: 'default-greet', arguments: args });
  expect(await greet({})).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('"name"') }] });
  expect(await greet({ name: 'Ada' })).toEqual({ content: [{ type: 'text', text: 'Hello, Ada' }] });
  await eventually(async () => expect(await user.ok('activation list -o json')).toMatch(/"trigger": "mcp"/));

  platform.child.kill('SIGKILL');
  await platform.ended;
  await user.up();
  expect((await greet({ name: 'again' })).content[0].text).toBe('Hello, again');
  expect(await user.run('fn update --name greet --tool-input-schema bad.json')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('#/required: expected array'),
  });
  expect(await user.run('fn update --name greet --fntimeout 9')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('warning: Function "greet" is saved, but its tool is not offered'),
  });
  expect(await user.ok('fn tools')).toMatch(/^default-greet +greet +default +Greets +False/m);
  await agent.close();
}, 120_000);
