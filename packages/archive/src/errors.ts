import { describeError, PlatformError } from '@isomer/service/errors';

/** A file's name as part of a message. It may hold control characters. */
export function quote(name: string): string {
  return JSON.stringify(name.length > 200 ? `${name.slice(0, 200)}…` : name).replace(/[\x7f-\x9f]/g, '?');
}

export function corrupt(problem: string, cause?: unknown): PlatformError {
  const hint = 'Make the zip again, and check that all of it was copied.';
  const detail = cause === undefined ? '' : ` (${describeError(cause)})`;
  return new PlatformError('ARCHIVE_CORRUPT', `The zip is damaged: ${problem}${detail}.`, { hint, cause });
}

export function unsafe(problem: string): PlatformError {
  const hint = 'Zip the folder from inside it, with copies in place of any links that leave it.';
  return new PlatformError('ARCHIVE_UNSAFE', `The zip cannot be unpacked safely: ${problem}.`, { hint });
}

export function tooLarge(problem: string): PlatformError {
  const hint = 'Leave out what the function does not need, such as development dependencies.';
  return new PlatformError('ARCHIVE_TOO_LARGE', `The archive is too large: ${problem}.`, { hint });
}

export function cannotPack(path: string, problem: string, hint: string, cause?: unknown): PlatformError {
  return new PlatformError('CANNOT_PACK', `Cannot pack ${quote(path)}: ${problem}.`, { hint, cause });
}
