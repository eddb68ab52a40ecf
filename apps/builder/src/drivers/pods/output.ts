import { StringDecoder } from 'node:string_decoder';
import { BUILDER_KEYS, OUTPUT_END, OUTPUT_START } from '@isomer/protocol/builder-pod';
import type { Clock } from '@isomer/service';

/** The rest of a longer line is dropped. */
const MAX_LINE_CHARACTERS = 16 * 1024;
/** The pod's log is a little behind the builder's reply. */
const CATCH_UP_MS = 3000;
/** Fission's builder logs to standard error, and those lines can overtake the command's. One has every variable. */
const BUILDERS_OWN = /^\{"level":"\w+","ts":.*"caller":"/;

/** Picks a command's output from the log of the builder's container, and passes it on line by line. */
export class CommandOutput {
  readonly #print: (text: string) => void;
  readonly #clock: Clock;
  readonly #stopping = new AbortController();
  #following: Promise<void> = Promise.resolve();
  #place: 'before' | 'within' | 'after' = 'before';
  #lines = 0;

  constructor(print: (text: string) => void, clock: Clock) {
    this.#print = print;
    this.#clock = clock;
  }

  /** A log that cannot be had fails no build. */
  follow(open: (signal: AbortSignal) => AsyncIterable<Uint8Array>): void {
    this.#following = this.#read(open(this.#stopping.signal)).catch(() => {});
  }

  /** Waits for the end of the output. What the log did not bring is taken from the reply's `copy`. */
  async finish(copy: string): Promise<void> {
    const cancel = this.#clock.after(CATCH_UP_MS, () => this.stop());
    await this.#following;
    cancel();
    if (this.#place === 'after' || copy === '') return;
    for (const line of copy.replace(/\n$/, '').split('\n').slice(this.#lines)) this.#pass(line);
  }

  stop(): void {
    this.#stopping.abort();
  }

  async #read(log: AsyncIterable<Uint8Array>): Promise<void> {
    const decoder = new StringDecoder();
    let unfinished = '';
    for await (const chunk of log) {
      const lines = (unfinished + decoder.write(chunk)).split('\n').map((line) => line.slice(0, MAX_LINE_CHARACTERS));
      unfinished = lines.pop() ?? '';
      for (const line of lines) {
        if (this.#place === 'before') this.#place = line === OUTPUT_START ? 'within' : 'before';
        else if (line === OUTPUT_END) this.#place = 'after';
        else if (!BUILDERS_OWN.test(line)) this.#pass(line);
        if (this.#place === 'after') return;
      }
    }
  }

  #pass(line: string): void {
    this.#lines++;
    // Under DEBUG_ENV the builder's own lines have another form.
    if (!line.includes(`${BUILDER_KEYS.builder.variable}=`)) this.#print(`${line}\n`);
  }
}
