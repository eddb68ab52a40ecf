import { createInterface } from 'node:readline';
import { readAnswer, send } from '@isomer/platform-client/http';
import { credentials, messageIn } from '@isomer/platform-client/services';
import { type BuildOutput, buildLogPath } from '@isomer/protocol/builder-api';
import { describeError, PlatformError } from '@isomer/service/errors';
import { withoutColours } from '../output/printable.ts';
import type { Target } from './target.ts';

const MAX_LINE_LENGTH = 8192;
/** After so many, the log is left until the build has ended. */
const MAX_FAILURES = 3;

/** Gives nothing if the builder that answers is running no build of the Package. */
export async function* readBuildLog(target: Target, name: string, signal?: AbortSignal): AsyncGenerator<BuildOutput> {
  const path = buildLogPath(target.namespace, name);
  const response = await send(await target.addressOf('builderUrl'), {
    path,
    headers: await credentials(target),
    signal,
  });
  try {
    if (response.statusCode === 404) return;
    if (response.statusCode !== 200) {
      const message = messageIn(await readAnswer(response));
      throw new PlatformError('BUILDER_REFUSED', `The builder answered ${response.statusCode}. ${message}`.trim());
    }
    for await (const line of createInterface({ input: response })) if (line) yield JSON.parse(line);
  } finally {
    response.destroy();
  }
}

/** Prints a build's log line by line: live where it can, and otherwise from the status. */
export class LiveLog {
  readonly #target: Target;
  readonly #name: string;
  readonly #print: (line: string) => void;
  #partial = '';
  #last = '';
  #failures = 0;

  constructor(target: Target, name: string, print: (line: string) => void) {
    this.#target = target;
    this.#name = name;
    this.#print = print;
  }

  /** Returns when the build or the connection ends. The outcome does not depend on it, so it never fails. */
  async follow(signal: AbortSignal): Promise<void> {
    if (this.#failures >= MAX_FAILURES) return;
    try {
      for await (const { text } of readBuildLog(this.#target, this.#name, signal)) this.#write(text);
    } catch (error) {
      if (!signal.aborted && ++this.#failures === MAX_FAILURES)
        this.#target.terminal.warn(`The log follows when the build ends: ${describeError(error)}`);
    }
    this.#flush();
  }

  /** Prints a finished build's log, unless that was followed to its last line. */
  replay(log: string): void {
    if (this.#last && log.trimEnd().endsWith(this.#last)) return;
    this.#write(log);
    this.#flush();
  }

  #write(text: string): void {
    const lines = (this.#partial + text).split('\n');
    this.#partial = lines.pop() ?? '';
    for (const line of lines) this.#emit(line);
    if (this.#partial.length > MAX_LINE_LENGTH) this.#flush();
  }

  #flush(): void {
    if (this.#partial) this.#emit(this.#partial);
    this.#partial = '';
  }

  /** A progress bar draws itself again after each carriage return. */
  #emit(line: string): void {
    this.#last = line.trimEnd();
    this.#print(withoutColours(this.#last.slice(this.#last.lastIndexOf('\r') + 1)));
  }
}
