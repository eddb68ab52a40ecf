import { PlatformError } from '@isomer/service/errors';
import type { ContentfulStatusCode } from 'hono/utils/http-status';

/** Answered as `{error, code}`. */
export class WhiskError extends PlatformError {
  readonly status: ContentfulStatusCode;

  constructor(status: ContentfulStatusCode, message: string) {
    super('WHISK_REFUSAL', message);
    this.status = status;
  }
}

export const badRequest = (message: string) => new WhiskError(400, message);
export const malformed = (why: string) => badRequest(`The request content was malformed:\n${why}`);
export const unauthenticated = () => new WhiskError(401, 'The supplied authentication is invalid');
export const forbidden = (resource: string) =>
  new WhiskError(403, `The supplied authentication is not authorized to access '${resource}'.`);
export const notFound = () => new WhiskError(404, 'The requested resource does not exist.');
export const otherKind = () => new WhiskError(409, 'Resource by this name exists but is not in this collection.');
export const concurrentChange = () => new WhiskError(409, 'Concurrent modification to resource detected.');
export const tooLarge = (what: string, bytes: number, most: number) =>
  new WhiskError(413, `${what} larger than allowed: ${bytes} > ${most} bytes.`);
export const lostSecret = (name: string, secret: string, what = 'parameters') =>
  new WhiskError(
    409,
    `The parameters of '${name}' are in Secret "${secret}", which is missing. Apply it, or update the entity with its ${what}.`,
  );
