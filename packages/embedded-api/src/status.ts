import type { Problem, Resource } from '@isomer/api';
import { PlatformError } from '@isomer/service';
import type { ZodType } from 'zod';

const HTTP_STATUS = {
  BadRequest: 400,
  Unauthorized: 401,
  Forbidden: 403,
  NotFound: 404,
  MethodNotAllowed: 405,
  NotAcceptable: 406,
  AlreadyExists: 409,
  Conflict: 409,
  Expired: 410,
  RequestEntityTooLarge: 413,
  UnsupportedMediaType: 415,
  Invalid: 422,
  TooManyRequests: 429,
  InternalError: 500,
  Timeout: 504,
} as const;

interface Details {
  name?: string;
  group?: string;
  kind?: string;
  causes?: { reason: string; message: string; field?: string }[];
  retryAfterSeconds?: number;
}

type Named = Pick<Resource, 'kind' | 'group' | 'plural'>;

/** A refusal that is sent as a Kubernetes `Status`; its `code` is the Status's `reason`. */
export class ApiError extends PlatformError {
  readonly httpStatus: number;
  readonly details: Details | undefined;

  constructor(reason: keyof typeof HTTP_STATUS, message: string, details?: Details) {
    super(reason, message);
    this.httpStatus = HTTP_STATUS[reason];
    this.details = details;
  }

  toStatus() {
    const { message, code: reason, details, httpStatus: code } = this;
    return { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, reason, details, code };
  }
}

/** The name under which a kind appears in messages and in the database, such as `functions.fission.io`. */
export function qualifiedName({ plural, group }: Named): string {
  return group ? `${plural}.${group}` : plural;
}

export function detailsOf({ plural, group }: Named, name: string): Details {
  return { name, ...(group && { group }), kind: plural };
}

function about(resource: Named, name: string): string {
  return `${qualifiedName(resource)} ${JSON.stringify(name)}`;
}

export function badRequest(message: string): ApiError {
  return new ApiError('BadRequest', message);
}

/** Parses part of a request; `what` says what it should have been. */
export function parseRequest<T>(schema: ZodType<T>, value: unknown, what: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 10)
    .map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`);
  throw badRequest(`expected ${what}: ${problems.join(', ')}`);
}

export function notFound(resource: Named, name: string): ApiError {
  return new ApiError('NotFound', `${about(resource, name)} not found`, detailsOf(resource, name));
}

export function alreadyExists(resource: Named, name: string, beingDeleted: boolean): ApiError {
  const message = `${beingDeleted ? 'object is being deleted: ' : ''}${about(resource, name)} already exists`;
  return new ApiError('AlreadyExists', message, detailsOf(resource, name));
}

export function conflict(resource: Named, name: string, why: string): ApiError {
  return new ApiError('Conflict', `Cannot change ${about(resource, name)}: ${why}`, detailsOf(resource, name));
}

export function forbidden(resource: Named, name: string, why: string, causes?: Details['causes']): ApiError {
  const details = { ...detailsOf(resource, name), causes };
  return new ApiError('Forbidden', `${about(resource, name)} is forbidden: ${why}`, details);
}

export function invalid(resource: Named, name: string, problems: readonly Problem[]): ApiError {
  const { kind, group } = resource;
  const causes = problems.map((problem) => ({ reason: 'FieldValueInvalid', ...problem }));
  const listed = causes.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join(', ');
  const message = `${group ? `${kind}.${group}` : kind} ${JSON.stringify(name)} is invalid: ${listed}`;
  return new ApiError('Invalid', message, { ...detailsOf(resource, name), kind, causes });
}

export function expired(revision: number): ApiError {
  return new ApiError('Expired', `resource version ${revision} is not in this server's history; list again`);
}
