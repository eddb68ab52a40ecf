import { describeError } from '@isomer/service/errors';
import { parseDocument } from '@isomer/workflow-language';
import { text } from '../framework/flags.ts';
import { readTextInput } from '../input/text.ts';
import { usageError } from '../resources/shared-flags.ts';
import type { Session } from '../session.ts';

export const jsonFlag = (help: string) => text('json', `${help}: JSON, @FILE, or @- for standard input`);

export async function readJsonFlag({ host }: Session, flag: string, given: string | undefined): Promise<unknown> {
  if (given === undefined) return undefined;
  const file = given.startsWith('@') ? given.slice(1) : undefined;
  const source = file ? await readTextInput(host.streams.stdin, file) : given;
  try {
    return parseDocument(source);
  } catch (error) {
    const advice = file
      ? 'Text needs double quotes.'
      : `Quote it for the shell, as in --${flag} '{"id": "7"}', or give @FILE.`;
    const hint = error instanceof RangeError ? 'Put it in double quotes.' : advice;
    throw usageError(`--${flag}${file ? ` ${given}` : ''} cannot be read as JSON: ${describeError(error)}.`, hint);
  }
}
