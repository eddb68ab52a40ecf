import { spawnSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { isomer } from './support.ts';

async function offered(line) {
  const { code, stdout, stderr } = await isomer(['completion', 'words', '--', ...line.split(' ')]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout.match(/^[^\t\n]+/gm) ?? [];
}

test.each([
  ['fun', ['function']],
  ['f', ['function']],
  ['rou', ['route']],
  ['-n shop fn dlq re', ['redrive']],
  ['completion ', ['bash', 'zsh', 'fish']],
  ['fn create --streamingp', ['--streamingprotocol']],
  ['fn list --fnN', []],
  ['fn list -o ', ['json', 'yaml', 'wide']],
  ['fn list --output=y', ['--output=yaml']],
  ['fn list --output = y', ['yaml']],
  ['route create --method P', ['POST', 'PUT', 'PATCH']],
  ['deploy --watch he', [':files']],
  ['fn create --code ', [':files']],
  ['archive upload ', [':files']],
  ['route create --url ', []],
  ['fn test --subpath ', []],
  ['nonsense --what ', []],
  ['fn logs ', []],
  ['-v nine fn logs --name ', []],
])('"%s" offers %j', async (line, words) => {
  expect((await offered(line)).toSorted()).toEqual(words.toSorted());
});

test("bash hands over the words before the cursor, and takes the answer's as text", async () => {
  const script = `${(await isomer('completion bash')).stdout}
    isomer() { printf '%s\\thelp\\n' "$@" '$(false) *'; }
    COMP_WORDS=(isomer 'a b' --output = later) COMP_CWORD=3
    _isomer
    printf '<%s>' "\${COMPREPLY[@]}"`;
  const { stdout } = spawnSync('bash', ['-c', script], { encoding: 'utf8' });
  expect(stdout).toBe('<completion><words><--><a b><--output><><$(false) *>');
});
