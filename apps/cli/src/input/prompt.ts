import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { PlatformError } from '@isomer/service/errors';
import type { Streams } from '../output/terminal.ts';

export async function prompt({ stdin, stderr }: Streams, question: string): Promise<string> {
  const lines = createInterface({ input: stdin, output: stderr, terminal: true });
  try {
    return await lines.question(question);
  } catch (cause) {
    throw new PlatformError('CANCELLED', 'No answer was typed, so nothing has changed.', { cause });
  } finally {
    lines.close();
  }
}

/** Reads a line from the keyboard without showing it. */
export async function promptHidden({ stdin, stderr }: Streams, question: string): Promise<string> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: stdin, output: nowhere, terminal: true });
  stderr.write(question);
  try {
    return await lines.question('');
  } catch (cause) {
    throw new PlatformError('CANCELLED', 'No value was typed, so nothing has changed.', { cause });
  } finally {
    lines.close();
    stderr.write('\n');
  }
}
