/** In UTF-16 code units. Every watcher of Packages holds the log, and the cause of a failure is at its end. */
export const HEAD_LENGTH = 16 * 1024;
export const TAIL_LENGTH = 48 * 1024;

/** Hears each piece, and `undefined` at the end. */
export type Follower = (text: string | undefined) => void;

/** A build's output: its start and its end are kept, and followers hear all of it. */
export class BuildLog {
  #head = '';
  #tail = '';
  #dropped = 0;
  #isEnded = false;
  readonly #followers = new Set<Follower>();

  get isEnded(): boolean {
    return this.#isEnded;
  }

  write(given: string): void {
    if (this.#isEnded || given === '') return;
    const text = given.replaceAll('\0', '');
    const room = HEAD_LENGTH - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room);
    if (this.#tail.length > 2 * TAIL_LENGTH) this.#trim();
    for (const follower of this.#followers) follower(text);
  }

  /** A line of the platform's own. */
  say(line: string): void {
    const last = this.#tail || this.#head;
    this.write(`${last === '' || last.endsWith('\n') ? '' : '\n'}${line}\n`);
  }

  text(): string {
    this.#trim();
    const gap = this.#dropped > 0 ? `\n[${this.#dropped} characters are left out]\n` : '';
    return (this.#head + gap + this.#tail).toWellFormed();
  }

  /** Returns the function that stops following. */
  follow(follower: Follower): () => void {
    this.#followers.add(follower);
    return () => this.#followers.delete(follower);
  }

  end(): void {
    this.#isEnded = true;
    for (const follower of this.#followers) follower(undefined);
    this.#followers.clear();
  }

  #trim(): void {
    this.#dropped += Math.max(0, this.#tail.length - TAIL_LENGTH);
    this.#tail = this.#tail.slice(-TAIL_LENGTH);
  }
}
