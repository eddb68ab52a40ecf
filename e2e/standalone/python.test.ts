import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { eventually } from '@isomer/service/testing';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { textAt, User } from './cli-support.ts';

const inCheckout = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const user = new User({ resident: true });

const APP = `import os, time
from flask import request
from isomer import ServiceError, invocation_status, invoke, invoke_async, state

def code_of(work):
    try:
        work()
    except ServiceError as error:
        return error.code

def main(ws=None, clients=None):
    if ws:
        return ws.send(ws.receive().upper())
    match request.args.get("do"):
        case "state":
            version = state.set("a/b é", {"n": 1}, ttl="1h", if_version=0)
            state.set("raw", b"\\xff")
            found = [state.get_with_version("a/b é") == ({"n": 1}, version), state.list(limit=1).keys]
            found += [code_of(lambda: state.set("raw", 1, if_version=0)), code_of(lambda: state.get("raw"))]
            state.delete("raw")
            return [*found, state.get("raw", "absent")]
        case "invoke":
            echoed = invoke("app", method="PATCH", body=b"\\x00\\xff")
            return [echoed.body.hex(), code_of(lambda: invoke("nothing")), invoke_async("app", body="later")]
        case "status":
            return invocation_status(request.args["id"]).response or "pending"
        case "secret":
            return open("/secrets/default/db/password").read()
        case "pid":
            return str(os.getpid())
        case "wait":
            time.sleep(600)
        case "spin":
            while True:
                pass
    return request.get_data()
`;

let app: string;
beforeAll(async () => {
  // The user's own home would need PyPI in every run.
  const python = execFileSync('sh', [inCheckout('apps/runtime-python/src/setup.sh')], { encoding: 'utf8' }).trim();
  const variables = { ISOMER_CACHE_DIR: join(python, '../../..'), ISOMER_PYTHON: process.env.ISOMER_PYTHON ?? '' };
  await user.up('', { variables });
  user.write({ 'app.py': APP, 'broken/main.py': 'import helper\n', 'broken/helper.py': '\ndef oops(:\n' });
  await user.ok('secret set db password=hunter');
  app = await user.ok('deploy app.py --state --secret db');
}, 300_000);
afterAll(() => user.leave());

jest.setTimeout(120_000);

test.concurrent('the example counts visits, and its lines are found by call', async () => {
  const url = await user.ok(['deploy', inCheckout('examples/visits.py'), '--state']);
  await Promise.all(Array.from({ length: 10 }, () => textAt(`${url}?name=you`)));
  const response = await fetch(`${url}?name=you`);
  expect(await response.json()).toEqual({ name: 'you', visits: 11 });
  const logs = await user.ok(`fn logs visits --request-id ${response.headers.get('x-isomer-call-id')}`);
  expect(logs).toMatch(/^[^\n]*visit 11 by 'you'$/);
});

test.concurrent('state, secrets and other functions are within reach', async () => {
  expect(JSON.parse(await textAt(`${app}?do=state`))).toEqual([
    true,
    ['a/b é'],
    'STATE_CONFLICT',
    'STATE_NOT_JSON',
    'absent',
  ]);
  expect(await textAt(`${app}?do=secret`)).toBe('hunter');
  const [echoed, missing, id] = JSON.parse(await textAt(`${app}?do=invoke`));
  expect([echoed, missing]).toEqual(['00ff', 'FUNCTION_NOT_FOUND']);
  await eventually(async () => expect(await textAt(`${app}?do=status&id=${id}`)).toBe('later'), 30_000);
});

test.concurrent('a large body and a WebSocket pass through the router', async () => {
  const body = 'x'.repeat(5_000_000);
  expect(await textAt(app, { method: 'PUT', body })).toHaveLength(body.length);
  const socket = new WebSocket(app.replace('http', 'ws'));
  await once(socket, 'open');
  socket.send('hello');
  const [[message], [close]] = await Promise.all([once(socket, 'message'), once(socket, 'close')]);
  expect([message.data, close.code]).toEqual(['HELLO', 1000]);
});

test.concurrent('a syntax error fails the deploy with its file and line', async () => {
  expect(await user.run('deploy broken')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('helper.py:2: SyntaxError'),
  });
});

test.concurrent.each([
  ['spin', 10],
  ['wait', 1],
])('an endless %s among %d slots gives 504, and its instance is replaced', async (work, slots) => {
  const url = await user.ok(`deploy app.py --name ${work} --fntimeout 1 --requestsperpod ${slots}`);
  const pid = Number(await textAt(`${url}?do=pid`));
  expect((await fetch(`${url}?do=${work}`)).status).toBe(504);
  await eventually(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'), 30_000);
  expect(await textAt(url, { method: 'POST', body: 'alive' })).toBe('alive');
});

test.concurrent('a deploy says that it waits for the first set-up, with a build and without', async () => {
  const newcomer = new User();
  const python = join(newcomer.folder, 'stalling-python');
  newcomer.write({
    'stalling-python': '#!/bin/sh\ncase "$*" in *"-m venv"*) exec sleep 600 ;; esac\n',
    'plain.py': APP,
    'built/main.py': APP,
    'built/requirements.txt': 'anything\n',
  });
  chmodSync(python, 0o755);
  try {
    await newcomer.up('', { variables: { ISOMER_PYTHON: python } });
    for (const path of ['plain.py', 'built']) {
      const { output } = newcomer.start(`deploy ${path}`);
      await eventually(() => expect(output.stderr).toContain("Installing the Python runtime's packages"), 60_000);
    }
  } finally {
    await newcomer.leave();
  }
});
