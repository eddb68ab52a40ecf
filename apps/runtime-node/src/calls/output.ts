import { callTag, splitCallTag } from '@isomer/protocol/log-line';
import { type Scope, scopes } from './scope.ts';

/** An unfinished line is held back for its end, but for no longer than this, and no further than this size. */
const HOLD_MS = 1000;
const HOLD_BYTES = 64 * 1024;

type Done = (error?: Error | null) => void;

/** Writes whole lines only, so that calls never share one. Text is held as latin1, which keeps any bytes intact. */
class TaggedStream {
  readonly #unfinished = new Map<Scope | undefined, string>();
  readonly #write: (text: string, encoding: BufferEncoding) => void;
  /** Is given whole lines, without the last one's end. */
  listener: ((lines: string, scope: Scope | undefined) => void) | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(write: (text: string, encoding: BufferEncoding) => void) {
    this.#write = write;
  }

  write(bytes: Buffer, scope: Scope | undefined): void {
    const text = (this.#unfinished.get(scope) ?? '') + bytes.toString('latin1');
    const end = text.lastIndexOf('\n');
    const rest = text.slice(end + 1);
    this.#unfinished.delete(scope);
    if (end >= 0) this.#writeLines(text.slice(0, end), scope);
    if (rest.length > HOLD_BYTES) this.#writeLines(rest, scope);
    else if (rest !== '') this.#hold(rest, scope);
  }

  flush(scope: Scope | undefined): void {
    const text = this.#unfinished.get(scope);
    if (text === undefined) return;
    this.#unfinished.delete(scope);
    this.#writeLines(text, scope);
  }

  flushAll(): void {
    for (const scope of this.#unfinished.keys()) this.flush(scope);
  }

  #hold(text: string, scope: Scope | undefined): void {
    this.#unfinished.set(scope, text);
    this.#timer ??= setTimeout(() => this.flushAll(), HOLD_MS).unref();
    this.#timer.refresh();
  }

  #writeLines(lines: string, scope: Scope | undefined): void {
    this.listener?.(lines, scope);
    const tag = scope ? tagOf(scope) : '';
    this.#write(`${tag}${tag ? lines.split('\n').join(`\n${tag}`) : lines}\n`, 'latin1');
  }
}

/** The id comes from a header, so it is used only if a reader of the log would recognise it. */
function tagOf(scope: Scope): string {
  const { callId, ids } = scope;
  scope.tag ??= callId && splitCallTag(callTag(callId)).callId === callId ? callTag(callId, ids) : '';
  return scope.tag;
}

const streams: TaggedStream[] = [];

/** Puts the running call's tag in front of every line on standard output and standard error. */
export function tagOutput(): void {
  streams.push(intercept(process.stdout), intercept(process.stderr));
  process.on('exit', () => {
    for (const stream of streams) stream.flushAll();
    // The function's own exit listeners come after this one.
    exiting = true;
  });
}

let exiting = false;

/** Shows `listener` each line as it is written. */
export function watchOutput(listener: (stream: string, line: string, scope: Scope | undefined) => void): void {
  for (const [index, stream] of streams.entries()) {
    stream.listener = (lines, scope) => {
      const name = index === 0 ? 'stdout' : 'stderr';
      for (const line of Buffer.from(lines, 'latin1').toString().split('\n')) listener(name, line, scope);
    };
  }
}

export function flushOutput(scope: Scope): void {
  for (const stream of streams) stream.flush(scope);
}

function intercept(stream: NodeJS.WriteStream & { _handle?: { setBlocking?(blocking: boolean): void } }): TaggedStream {
  // What waits in memory for a full pipe would be lost in a crash, and would have no bound.
  stream._handle?.setBlocking?.(true);
  // When the reader has gone there is nowhere to report it.
  stream.on('error', () => {});
  const tagged = new TaggedStream(stream.write.bind(stream));
  stream.write = (chunk: string | Uint8Array, encodingOrDone?: BufferEncoding | Done, done?: Done) => {
    const encoding = typeof encodingOrDone === 'string' ? encodingOrDone : undefined;
    tagged.write(typeof chunk === 'string' ? Buffer.from(chunk, encoding) : Buffer.from(chunk), scopes.getStore());
    if (exiting) tagged.flushAll();
    const callback = typeof encodingOrDone === 'function' ? encodingOrDone : done;
    if (callback) process.nextTick(callback, null);
    return true;
  };
  return tagged;
}
