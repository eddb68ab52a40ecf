export interface PlatformErrorOptions extends ErrorOptions {
  /** What to do next, as a full sentence. */
  hint?: string;
}

/** A failure that we foresaw. Code branches on `code`; people read `message` and `hint`. */
export class PlatformError extends Error {
  readonly code: string;
  readonly hint: string | undefined;

  constructor(code: string, message: string, options: PlatformErrorOptions = {}) {
    super(message, options);
    this.name = new.target.name;
    this.code = code;
    this.hint = options.hint;
  }
}

function textProperty(value: unknown, name: string): string | undefined {
  const found: unknown = typeof value === 'object' && value !== null ? Reflect.get(value, name) : undefined;
  return typeof found === 'string' ? found : undefined;
}

/** The `code` of anything thrown. Errors from another realm fail `instanceof`, so this looks at the shape. */
export function errorCode(error: unknown): string | undefined {
  return textProperty(error, 'code');
}

/** What failed and, where known, what to do about it. */
export function describeError(error: unknown): string {
  const message = textProperty(error, 'message') || errorCode(error) || String(error);
  const hint = textProperty(error, 'hint');
  return hint ? `${message} ${hint}` : message;
}
