import { relative, resolve } from 'node:path';
import { libraries } from '../libraries.cjs';
import type { FunctionResponse } from './response.ts';

/** `root` and `headers`, and whatever else the `send` library takes. */
export interface FileOptions {
  root?: string;
  headers?: Record<string, unknown>;
  [option: string]: unknown;
}
export type FileCallback = (error?: Error) => void;

type FileError = Error & { status?: number; headers?: Record<string, string> };

/** Sends a file as Express does, with ranges and validators. A failure goes to `done`, or else becomes the status. */
export function sendFile(response: FunctionResponse, path: string, options: FileOptions, done?: FileCallback): void {
  const target = locate(path, options.root);
  let reported = false;
  const report = (error?: FileError) => {
    if (reported) return;
    reported = true;
    if (done) done(error);
    else if (error && !response.closed) answerWithError(response, error);
  };
  response.on('close', () => {
    report(response.writableEnded ? undefined : Object.assign(new Error('Request aborted'), { code: 'ECONNABORTED' }));
  });
  libraries
    .send()(response.req, encodeURI(target.path), { ...options, root: target.root })
    .on('headers', () => response.set(options.headers ?? {}))
    .on('directory', () => report(Object.assign(new Error(`${path} is a directory`), { code: 'EISDIR', status: 404 })))
    .on('error', report)
    .pipe(response);
}

/**
 * `send` hides whatever is under a folder whose name starts with a dot, and the package itself may be in one, such as
 * `~/.isomer`. So a file of the package is named from the package's folder.
 */
function locate(path: string, root: string | undefined): { path: string; root: string | undefined } {
  if (root) return { path, root };
  if (!path.startsWith('/')) throw new TypeError('sendFile needs an absolute path, or a root such as { root: "." }.');
  const packageRoot = process.cwd();
  const inPackage = path.startsWith(`${packageRoot}/`) && resolve(path) === path;
  return inPackage ? { path: relative(packageRoot, path), root: packageRoot } : { path, root };
}

function answerWithError(response: FunctionResponse, error: FileError): void {
  console.error(`A file could not be sent: ${error.message}`);
  if (response.headersSent) {
    response.destroy();
    return;
  }
  for (const name of response.getHeaderNames()) response.removeHeader(name);
  response.set(error.headers ?? {}).sendStatus(error.status ?? 500);
}
