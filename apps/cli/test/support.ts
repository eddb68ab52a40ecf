import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { afterAll } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { run } from '../src/index.ts';

const root = mkdtempSync(join(tmpdir(), 'isomer-cli-test-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** A new folder that holds these files. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(root, 'case-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function capture({ isTTY = false } = {}) {
  const chunks = [];
  const write = (chunk, _encoding, done) => done(null, chunks.push(chunk));
  return Object.assign(new Writable({ write }), { isTTY, text: () => Buffer.concat(chunks).toString() });
}

/** Runs a command line in this process, on a machine with no platform and no kubeconfig. */
export async function isomer(args, variables = {}) {
  const [stdout, stderr] = [capture(), capture()];
  const code = await run(typeof args === 'string' ? args.split(' ') : args, {
    streams: { stdin: Readable.from([]), stdout, stderr },
    outputClosed: new AbortController().signal,
    variables: { ISOMER_HOME: join(root, 'home'), KUBECONFIG: join(root, 'none'), ...variables },
    version: '1.2.3',
    nodeRuntime: '',
  });
  return { code, stdout: stdout.text(), stderr: stderr.text() };
}

/** The objects that a create command would write, by kind. */
export async function dry(line) {
  const { code, stdout, stderr } = await isomer(`${line} --dry`);
  if (code !== 0) throw new Error(stderr);
  return Object.fromEntries(parseAllDocuments(stdout).map((document) => [document.get('kind'), document.toJS()]));
}

export function filesIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => !entry.isDirectory());
  return entries.map((entry) => relative(folder, join(entry.parentPath, entry.name))).sort();
}
