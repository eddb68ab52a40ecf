import { readAtMost } from '@isomer/platform-client/read';
import { PlatformError } from '@isomer/service/errors';
import { readUserFile } from './files.ts';

const MAX_TEXT_BYTES = 1024 * 1024;

function encodingOf([first, second]: Uint8Array): string {
  // Without a byte-order mark, UTF-16 shows in the zero half of its first character.
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return 'utf-16le';
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return 'utf-16be';
  return 'utf-8';
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/** Text as editors and shells save it: UTF-8 or UTF-16, with any line ending. The result's lines end in `\n`. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const text = new TextDecoder(encodingOf(bytes))
    .decode(bytes)
    .replace(/\r+\n|\r/g, '\n')
    // Joining files leaves their byte-order marks at the start of a line.
    .replace(/^\ufeff+/gm, '');
  const damaged = text.search(/[\0\ufffd]/);
  if (damaged < 0) return text;
  throw new PlatformError('BAD_ENCODING', `${name}:${lineAt(text, damaged)}: this is not UTF-8 or UTF-16 text.`, {
    hint: 'Save the file as UTF-8.',
  });
}

export async function readTextFile(path: string): Promise<string> {
  return decodeText(await readUserFile(path, MAX_TEXT_BYTES), path);
}

/** The same, where `-` is standard input. */
export async function readTextInput(stdin: AsyncIterable<Buffer>, path: string): Promise<string> {
  if (path !== '-') return readTextFile(path);
  return decodeText(await readAtMost(stdin, MAX_TEXT_BYTES, 'Standard input'), 'Standard input');
}
