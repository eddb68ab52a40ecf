import { parseObject, parseStrictly } from './salvage.ts';

/** Both logged bodies at APISIX's default size, with every byte escaped, come to 6 MiB. The rest of an entry is left out. */
export const MAX_ENTRY_BYTES = 8 * 2 ** 20;

const [TAB, NEWLINE, RETURN, SPACE, QUOTE, COMMA] = [9, 10, 13, 32, 34, 44];
const [OPEN_ARRAY, BACKSLASH, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [91, 92, 93, 123, 125];

const BETWEEN_ELEMENTS = Buffer.from('},{');
const BETWEEN_LINES = Buffer.from('}\n');

/** `object` is absent if the text is no JSON object. */
type OnPiece = (text: string, object: Record<string, unknown> | undefined) => void;

const isBlank = (byte: number) => byte === SPACE || byte === TAB || byte === RETURN;
const isOfBom = (byte: number) => byte === 0xef || byte === 0xbb || byte === 0xbf;

/**
 * Cuts a body into its entries as it arrives, whether it is one object, an array or lines. It follows
 * strings and nesting, and after damage starts afresh only on a new line: an entry holds objects that its caller wrote,
 * such as the query's, and none of them may ever pass for an entry.
 */
export class Splitter {
  readonly #onPiece: OnPiece;
  /** An `element` is something in an array that is no object, and a `line` the same outside of one. */
  #piece: 'object' | 'element' | 'line' | undefined;
  #parts: Buffer[] = [];
  #size = 0;
  #depth = 0;
  #isInArray = false;
  #isInString = false;
  #isEscaped = false;
  #isAtLineStart = true;
  #indent = 0;
  #pieceIndent = 0;

  constructor(onPiece: OnPiece) {
    this.#onPiece = onPiece;
  }

  write(bytes: Uint8Array): void {
    const chunk = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
    let from = 0;
    let guessFrom = 0;
    for (let at = 0; at < chunk.length; at++) {
      if (this.#isInString) {
        at = this.#skipString(chunk, at);
        if (chunk[at] !== NEWLINE) continue;
      }
      const byte = chunk[at] as number;
      if (byte === NEWLINE) {
        if (this.#piece && (this.#isInString || this.#depth === 0)) this.#finish(chunk, from, at);
        this.#isAtLineStart = true;
        this.#indent = 0;
        continue;
      }
      if (this.#isAtLineStart) {
        if (isBlank(byte)) {
          this.#indent++;
          continue;
        }
        this.#isAtLineStart = false;
        // What is nested in an entry is indented further, so this one was cut short.
        const opens = byte === OPEN_OBJECT || byte === OPEN_ARRAY || isOfBom(byte);
        if (this.#piece && opens && this.#indent <= this.#pieceIndent) this.#finish(chunk, from, at);
      }
      if (!this.#piece) {
        if (byte === OPEN_OBJECT && at >= guessFrom) {
          // Nearly always an entry ends at the next separator, and if that much parses, it does.
          const last = chunk.indexOf(this.#isInArray ? BETWEEN_ELEMENTS : BETWEEN_LINES, at);
          guessFrom = last < 0 ? chunk.length : last;
          if (last >= 0 && this.#takeWhole(chunk, at, last + 1)) {
            at = last;
            continue;
          }
        }
        if (!this.#begins(byte)) continue;
        from = at;
      }
      if (this.#piece === 'line') continue;
      if (byte === QUOTE) this.#isInString = true;
      else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) this.#depth++;
      else if (this.#depth === 0) {
        if (byte === CLOSE_ARRAY) this.#isInArray = false;
        if (byte === CLOSE_ARRAY || byte === COMMA) this.#finish(chunk, from, at);
      } else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) {
        if (--this.#depth === 0 && this.#piece === 'object') this.#finish(chunk, from, at + 1);
      }
    }
    if (this.#piece) this.#keep(chunk.subarray(from));
  }

  end(): void {
    if (this.#piece) this.#finish(Buffer.alloc(0), 0, 0);
  }

  #takeWhole(chunk: Buffer, from: number, to: number): boolean {
    const text = to - from <= MAX_ENTRY_BYTES ? chunk.toString('utf8', from, to) : '';
    const object = parseStrictly(text);
    if (object) this.#onPiece(text, object);
    return object !== undefined;
  }

  /** To the closing quote, a line's end or the chunk's. */
  #skipString(chunk: Buffer, from: number): number {
    let isEscaped = this.#isEscaped;
    let at = from;
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === NEWLINE) break;
      if (isEscaped) isEscaped = false;
      else if (byte === BACKSLASH) isEscaped = true;
      else if (byte === QUOTE) {
        this.#isInString = false;
        break;
      }
    }
    this.#isEscaped = isEscaped;
    return at;
  }

  #begins(byte: number): boolean {
    if (byte === OPEN_ARRAY || byte === CLOSE_ARRAY) this.#isInArray = byte === OPEN_ARRAY;
    else if (byte === OPEN_OBJECT) this.#piece = 'object';
    else if (byte !== COMMA && byte !== 0 && !isBlank(byte) && !isOfBom(byte)) {
      this.#piece = this.#isInArray ? 'element' : 'line';
    }
    this.#pieceIndent = this.#indent;
    return this.#piece !== undefined;
  }

  #keep(bytes: Buffer): void {
    const kept = bytes.subarray(0, MAX_ENTRY_BYTES - this.#size);
    if (kept.length > 0) this.#parts.push(kept);
    this.#size += kept.length;
  }

  /** What is not UTF-8 becomes U+FFFD. */
  #finish(chunk: Buffer, from: number, to: number): void {
    let text: string;
    if (this.#size === 0) text = chunk.toString('utf8', from, Math.min(to, from + MAX_ENTRY_BYTES));
    else {
      this.#keep(chunk.subarray(from, to));
      text = Buffer.concat(this.#parts).toString();
      this.#parts = [];
      this.#size = 0;
    }
    this.#piece = undefined;
    this.#depth = 0;
    this.#isInString = false;
    this.#isEscaped = false;
    this.#onPiece(text.trimEnd(), parseObject(text));
  }
}
