export type ServiceErrorCode =
  | 'INVALID_ARGUMENT'
  | 'NOT_AUTHORIZED'
  | 'TOO_MANY_REQUESTS'
  | 'STATE_NOT_ENABLED'
  | 'STATE_CONFLICT'
  | 'STATE_NOT_JSON'
  | 'STATE_VALUE_TOO_LARGE'
  | 'STATE_TOO_MANY_KEYS'
  | 'STATE_FULL'
  | 'STATE_UNAVAILABLE'
  | 'FUNCTION_NOT_FOUND'
  | 'CALL_TOO_DEEP'
  | 'INVOKE_NOT_ENABLED'
  | 'INVOKE_TOO_LARGE'
  | 'INVOKE_TIMEOUT'
  | 'INVOKE_UNAVAILABLE'
  | 'INVOKE_FAILED';

/** What `context.state` and `context.invoke` reject with. */
export class ServiceError extends Error {
  readonly code: ServiceErrorCode;

  constructor(code: ServiceErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
ServiceError.prototype.name = 'ServiceError';

export const invalid = (message: string, cause?: unknown) =>
  new ServiceError('INVALID_ARGUMENT', message, cause === undefined ? {} : { cause });

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Puts together what a service said and our advice, each as a sentence. */
export function sentences(...parts: (string | undefined)[]): string {
  return parts.flatMap((part) => (part ? (/[.?!]$/.test(part) ? part : `${part}.`) : [])).join(' ');
}

/** A misspelt `ifVersion` or `async` would otherwise do something else without a word. */
export function checkOptions(options: unknown, known: readonly string[]): void {
  if (typeof options !== 'object' || options === null) throw invalid(`Options are an object with ${known.join(', ')}.`);
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown !== undefined) throw invalid(`There is no option "${unknown}". The options are ${known.join(', ')}.`);
}
