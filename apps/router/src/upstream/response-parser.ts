export interface ResponseHead {
  status: number;
  statusText: string;
  /** Names and values in turn, as sent. */
  headers: string[];
  /** The lower-case name of each header. */
  names: string[];
  /** The lower-case options of the `Connection` header, other than `close` and `keep-alive`. */
  connectionOptions: string[] | undefined;
}

export interface ResponseEvents {
  onContinue(head: ResponseHead): void;
  /** After a 101, everything that follows is the body. */
  onHead(head: ResponseHead): void;
  /** `source` is reused for the next read: copy what must be kept. `last` says that `onEnd` follows at once. */
  onBody(source: Buffer, start: number, end: number, last: boolean): void;
  /** `reusable` says that the connection can carry another request. */
  onEnd(reusable: boolean, trailers: [string, string][] | undefined): void;
}

class MalformedResponse extends Error {
  readonly code = 'MALFORMED_RESPONSE';
}

/** Bounds the head, the trailers, the informational responses together, and each chunk-size line. */
export const MAX_HEAD_BYTES = 64 * 1024;

const STATUS_LINE = /HTTP\/1\.([01]) ([1-9]\d\d)(?: ([\t\x20-\x7e\x80-\xff]*))?\r\n/y;
const HEADER_LINE = /[!#$%&'*+\-.^_`|~0-9A-Za-z]+:[\t\x20-\x7e\x80-\xff]*\r\n/y;
const CHUNK_LINE = /^([0-9A-Fa-f]{1,12})(?:;[\w!#$%&'*+.^`|~-]+(?:=(?:[\w!#$%&'*+.^`|~-]+|"[ !#-[\]-~]*"))?)*\r\n$/;
const LENGTH = /^\d{1,15}$/;
const LINE_FEED = 0x0a;
const END_OF_HEAD = Buffer.from('\r\n\r\n');

type State = 'idle' | 'head' | 'sized' | 'until-close' | 'chunk-size' | 'chunk-data' | 'chunk-end' | 'trailers';

const isBlank = (code: number) => code === 0x20 || code === 0x09;

/** Calls `found` for each header line of `text` from `offset` up to the final empty line. */
function readFields(text: string, offset: number, found: (name: string, value: string) => void): void {
  for (let at = offset; at < text.length - 2; at = HEADER_LINE.lastIndex) {
    HEADER_LINE.lastIndex = at;
    if (!HEADER_LINE.test(text)) throw new MalformedResponse('a header line is not valid');
    const colon = text.indexOf(':', at);
    let from = colon + 1;
    let to = HEADER_LINE.lastIndex - 2;
    while (from < to && isBlank(text.charCodeAt(from))) from++;
    while (to > from && isBlank(text.charCodeAt(to - 1))) to--;
    found(text.slice(at, colon), text.slice(from, to));
  }
}

/**
 * Reads HTTP/1.1 responses from function instances. It accepts a subset of what llhttp does, and nothing whose
 * framing could be read in two ways. It exists because a general client costs more than the rest of a call.
 */
export class ResponseParser {
  readonly #events: ResponseEvents;
  #state: State = 'idle';
  #toHead = false;
  #toUpgrade = false;
  #keepAlive = true;
  #remaining = 0;
  #budget = 0;
  /** An unfinished head, line or trailer block. */
  #partial = '';

  constructor(events: ResponseEvents) {
    this.#events = events;
  }

  /** Readies the parser for the answer to one request. */
  expect(method: string, upgrade: boolean): void {
    this.#state = 'head';
    this.#toHead = method === 'HEAD';
    this.#toUpgrade = upgrade;
    this.#budget = MAX_HEAD_BYTES;
  }

  /** Reads the first `length` bytes of `source`, and throws `MalformedResponse` if they are not valid. */
  feed(source: Buffer, length: number): void {
    for (let at = 0; at < length; ) {
      switch (this.#state) {
        case 'idle':
          throw new MalformedResponse('bytes arrived that no request had asked for');
        case 'head':
          at = this.#readHead(source, at, length);
          break;
        case 'until-close':
          this.#events.onBody(source, at, length, false);
          return;
        case 'sized':
        case 'chunk-data':
          at = this.#readData(source, at, length);
          break;
        default:
          at = this.#readLine(source, at, length);
      }
      // Returning here keeps stray bytes from being taken for the answer to a request that `onEnd` goes on to send.
      if (this.#remaining < 0) return this.#end(at === length);
    }
  }

  /** The connection closed. Returns whether that was the proper end of a response. */
  finish(): boolean {
    if (this.#state !== 'until-close') return false;
    this.#end(false);
    return true;
  }

  #end(clean: boolean): void {
    const trailers = this.#state === 'trailers' && this.#partial.length > 2 ? this.#readTrailers() : undefined;
    this.#state = 'idle';
    this.#remaining = 0;
    this.#partial = '';
    this.#events.onEnd(clean && this.#keepAlive, trailers);
  }

  #spend(bytes: number): void {
    this.#budget -= bytes;
    if (this.#budget < 0) throw new MalformedResponse(`its headers are over ${MAX_HEAD_BYTES} bytes`);
  }

  #readHead(source: Buffer, at: number, length: number): number {
    // Nearly always the whole head is in one read. What lies past `length` is left over from an earlier one.
    const end = this.#partial === '' ? source.indexOf(END_OF_HEAD, at) + 4 : 0;
    if (end < 4 || end > length) return this.#readLine(source, at, length);
    this.#spend(end - at);
    this.#acceptHead(source.toString('latin1', at, end));
    return end;
  }

  #readLine(source: Buffer, at: number, length: number): number {
    const lineFeed = source.indexOf(LINE_FEED, at);
    const complete = lineFeed >= 0 && lineFeed < length;
    const end = complete ? lineFeed + 1 : length;
    this.#spend(end - at);
    const piece = source.toString('latin1', at, end);
    this.#partial += piece;
    if (!complete) return end;

    const text = this.#partial;
    if (this.#state === 'chunk-size' || this.#state === 'chunk-end') {
      this.#partial = '';
      this.#acceptChunkLine(text);
    } else if (piece.length <= 2 && (text === '\r\n' || text.endsWith('\r\n\r\n'))) {
      if (this.#state === 'trailers') this.#remaining = -1;
      else {
        this.#partial = '';
        this.#acceptHead(text);
      }
    } else if (!(piece.length > 1 ? piece : text).endsWith('\r\n')) {
      throw new MalformedResponse('a line ends without a carriage return');
    }
    return end;
  }

  #readData(source: Buffer, at: number, length: number): number {
    const end = Math.min(length, at + this.#remaining);
    this.#remaining -= end - at;
    const last = this.#remaining === 0 && this.#state === 'sized';
    if (last) this.#remaining = -1;
    else if (this.#remaining === 0) this.#state = 'chunk-end';
    this.#events.onBody(source, at, end, last);
    return end;
  }

  #acceptChunkLine(line: string): void {
    this.#budget = MAX_HEAD_BYTES;
    if (this.#state === 'chunk-end') {
      if (line !== '\r\n') throw new MalformedResponse('a chunk is longer than it said');
      this.#state = 'chunk-size';
      return;
    }
    const size = CHUNK_LINE.exec(line)?.[1];
    if (size === undefined) throw new MalformedResponse('a chunk size is not valid');
    this.#remaining = Number.parseInt(size, 16);
    this.#state = this.#remaining > 0 ? 'chunk-data' : 'trailers';
  }

  #readTrailers(): [string, string][] {
    const trailers: [string, string][] = [];
    readFields(this.#partial, 0, (name, value) => {
      if (/^(content-length|transfer-encoding|(proxy-)?connection)$/i.test(name)) {
        throw new MalformedResponse(`${name} came as a trailer`);
      }
      trailers.push([name, value]);
    });
    return trailers;
  }

  #acceptHead(text: string): void {
    STATUS_LINE.lastIndex = 0;
    const statusLine = STATUS_LINE.exec(text);
    if (!statusLine) throw new MalformedResponse('it does not start with an HTTP/1.1 status line');
    const status = Number(statusLine[2]);
    const statusText = statusLine[3] ?? '';
    const head: ResponseHead = { status, statusText, headers: [], names: [], connectionOptions: undefined };
    let length = -1;
    let chunked = false;
    this.#keepAlive = statusLine[1] === '1';

    readFields(text, STATUS_LINE.lastIndex, (name, value) => {
      const lowerName = name.toLowerCase();
      head.headers.push(name, value);
      head.names.push(lowerName);
      if (lowerName === 'content-length') {
        if (length >= 0 || !LENGTH.test(value)) throw new MalformedResponse('its Content-Length is not valid');
        length = Number(value);
      } else if (lowerName === 'transfer-encoding') {
        if (chunked || value.toLowerCase() !== 'chunked') throw new MalformedResponse('its encoding is not chunked');
        chunked = true;
      } else if (lowerName === 'connection' && value !== 'keep-alive') {
        this.#readConnectionOptions(value, head);
      }
    });
    if (chunked && length >= 0) throw new MalformedResponse('it has both Content-Length and Transfer-Encoding');
    this.#beginBody(head, length, chunked);
  }

  #readConnectionOptions(value: string, head: ResponseHead): void {
    for (const option of value.toLowerCase().split(',')) {
      const name = option.trim();
      if (name === 'close') this.#keepAlive = false;
      else if (name !== 'keep-alive') head.connectionOptions = [...(head.connectionOptions ?? []), name].slice(0, 32);
    }
  }

  #beginBody(head: ResponseHead, length: number, chunked: boolean): void {
    const { status } = head;
    if (status < 200 && (chunked || length > 0)) throw new MalformedResponse(`a ${status} announces a body`);
    if (status === 101) {
      if (!this.#toUpgrade) throw new MalformedResponse('it switched protocols unasked');
      this.#state = 'until-close';
    } else if (status < 200) {
      if (status === 100) this.#events.onContinue(head);
      return;
    } else if (this.#toHead || status === 204 || status === 304 || length === 0) {
      // Some servers send the body that they announce even where none is allowed.
      if (!this.#toHead && (chunked || length > 0)) this.#keepAlive = false;
      this.#remaining = -1;
    } else if (chunked) {
      this.#state = 'chunk-size';
      this.#budget = MAX_HEAD_BYTES;
    } else if (length > 0) {
      this.#state = 'sized';
      this.#remaining = length;
    } else {
      this.#state = 'until-close';
    }
    this.#events.onHead(head);
  }
}
