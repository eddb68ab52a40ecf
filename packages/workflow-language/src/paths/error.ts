import { quote } from '@isomer/api';
import { PlatformError } from '@isomer/service/errors';

export const INVALID_PATH = 'INVALID_PATH';

/** A path that is malformed, cannot be written to, or takes too long to follow. */
export class PathError extends PlatformError {
  /** Reads on from the path, or from the name of the field that holds it. */
  readonly reason: string;

  constructor(path: string, reason: string) {
    super(INVALID_PATH, `The path ${quote(path)} ${reason}.`);
    this.reason = reason;
  }
}
