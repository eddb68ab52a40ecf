import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createLogger } from '@isomer/service';
import { eventually, ManualClock } from '@isomer/service/testing';
import { afterAll, expect, test } from '@jest/globals';
import { LocalPython, RETRY_AFTER_MS } from '../src/drivers/process/local-python.ts';

const directory = fileURLToPath(new URL('../../runtime-python/src', import.meta.url));
const root = mkdtempSync(join(tmpdir(), 'isomer-python-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** Its pip stalls while the machine has a file `stall`, and fails while it has `offline`. */
const PYTHON = `#!/bin/sh
case "$*" in
  *'import httptools'*) [ ! -f "$HOME/upgraded" ] ;;
  *'-m venv'*) mkdir -p "$4/bin" && cp "$0" "$4/bin/python" ;;
  *'-m pip'*)
    echo run >>"$HOME/installs"
    while [ -f "$HOME/stall" ]; do sleep 0.02; done
    [ ! -f "$HOME/offline" ] || { echo 'ERROR: No matching distribution' >&2; exit 1; } ;;
esac
`;
const TOO_OLD = '#!/bin/sh\nexit 1\n';
const CONDA = `#!/bin/sh
while [ "$1" != --prefix ]; do shift; done
echo "$3" >"$HOME/fetched" && mkdir -p "$2/bin" && cp "$HOME/bin/spare" "$2/bin/python3"
`;

/** The real set-up script, on a machine that has only the basics and `programs`. */
function machineWith(programs: Record<string, string>) {
  const home = mkdtempSync(join(root, 'a home-'));
  const bin = join(home, 'bin');
  mkdirSync(bin);
  for (const name of 'cat cksum cp flock mkdir perl readlink rm sleep tr'.split(' ')) {
    const found = process.env.PATH?.split(delimiter).find((folder) => existsSync(join(folder, name)));
    if (found) symlinkSync(join(found, name), join(bin, name));
  }
  for (const [name, text] of Object.entries(programs)) writeFileSync(join(bin, name), text, { mode: 0o755 });
  writeFileSync(join(home, 'installs'), '');
  const clock = new ManualClock();
  const log = createLogger({ level: 'silent' });
  const read = (name: string) => readFileSync(join(home, name), 'utf8');
  return {
    clock,
    read,
    platform: () => new LocalPython({ directory, variables: { HOME: home, PATH: bin }, clock, log }),
    installs: () => read('installs').split('\n').length - 1,
    set: (name: string) => writeFileSync(join(home, name), ''),
    clear: (name: string) => rmSync(join(home, name), { recursive: true }),
  };
}

test('two platforms at once install once, say so, and a later one says nothing', async () => {
  const { platform, installs, set, clear } = machineWith({ python3: PYTHON });
  const reports: string[] = [];
  set('stall');
  const both = Promise.all([platform(), platform()].map((each) => each.interpreter((text) => reports.push(text))));
  await eventually(() => expect(reports.join()).toMatch(/Waiting for another/));
  clear('stall');
  const [first, second] = await both;
  expect([second, installs()]).toEqual([first, 1]);
  expect(reports).toEqual(expect.arrayContaining([expect.stringContaining('This happens once'), 'Python is ready.']));
  reports.length = 0;
  expect([await platform().interpreter((text) => reports.push(text)), reports]).toEqual([first, []]);
});

test('an interrupted set-up, an emptied cache and an upgraded Python are each set up again', async () => {
  const { platform, installs, set, clear } = machineWith({ python3: PYTHON });
  set('stall');
  const stopped = platform();
  const interrupted = stopped.interpreter();
  await eventually(() => expect(installs()).toBe(1));
  stopped[Symbol.dispose]();
  await expect(interrupted).rejects.toThrow('The platform is stopping.');
  clear('stall');

  const python = platform();
  await python.interpreter();
  clear('.cache');
  expect(python.isPrepared).toBe(false);
  await python.interpreter();
  set('upgraded');
  await platform().interpreter();
  expect(installs()).toBe(4);
});

test('offline it names the cause and the fix, and tries again only after a pause', async () => {
  const { platform, installs, set, clear, clock } = machineWith({ python3: PYTHON });
  const python = platform();
  set('offline');
  await expect(python.interpreter()).rejects.toThrow(/PIP_INDEX_URL.\nERROR: No matching distribution$/);
  clear('offline');
  await expect(python.interpreter()).rejects.toMatchObject({ code: 'RuntimeUnavailable' });
  await clock.advance(RETRY_AFTER_MS);
  expect([existsSync(await python.interpreter()), installs()]).toEqual([true, 2]);
});

test('with too old a Python, it fetches one with conda or says what to install', async () => {
  await expect(machineWith({ python3: TOO_OLD }).platform().interpreter()).rejects.toThrow('Install Python 3.13');
  const { platform, read } = machineWith({ python3: TOO_OLD, conda: CONDA, spare: PYTHON });
  await platform().interpreter();
  expect(read('fetched')).toBe('python=3.13\n');
});
