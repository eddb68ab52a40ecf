import { parse as parseQuery } from 'node:querystring';
import { charsetOf, mediaTypeOf } from './content-type.ts';

const MAX_FORM_FIELDS = 10_000;

/** What is wrong with a request's body, for the caller. */
export class RejectedBody extends Error {
  readonly status: 400 | 413 | 415;

  constructor(status: 400 | 413 | 415, message: string) {
    super(message);
    this.status = status;
  }
}

export function tooLarge(limit: number): RejectedBody {
  const fix = 'Raise it with the variable BODY_PARSER_LIMIT, for example BODY_PARSER_LIMIT=64mb.';
  return new RejectedBody(413, `The request body is over this function's limit of ${limit} bytes. ${fix}`);
}

export function isCompressed(encoding: string | undefined): encoding is string {
  return Boolean(encoding) && encoding?.toLowerCase() !== 'identity';
}

export function decompress(bytes: Buffer, encoding: string, limit: number): Promise<Buffer> {
  const { gunzip, inflate, brotliDecompress } = process.getBuiltinModule('node:zlib');
  const codecs = new Map([
    ['gzip', gunzip],
    ['deflate', inflate],
    ['br', brotliDecompress],
  ]);
  const codec = codecs.get(encoding.toLowerCase());
  return new Promise((resolve, reject) => {
    if (!codec)
      throw new RejectedBody(415, `Content-Encoding "${encoding}" is not supported. Use gzip, deflate or br.`);
    codec(bytes, { maxOutputLength: limit }, (error: NodeJS.ErrnoException | null, result) => {
      if (!error) resolve(result);
      else if (error.code === 'ERR_BUFFER_TOO_LARGE') reject(tooLarge(limit));
      else reject(new RejectedBody(400, `The request body is not valid ${encoding}: ${error.message}.`));
    });
  });
}

/** The parser for one of the four kinds of body that Fission's runtime parses. */
export function parserFor(contentType = '', { takesAnyJson = false } = {}): ((bytes: Buffer) => unknown) | undefined {
  const type = mediaTypeOf(contentType);
  const charset = charsetOf(contentType) ?? 'utf-8';
  if (type === 'application/json') return (bytes) => parseJson(decodeText(bytes, charset), takesAnyJson);
  if (type === 'application/x-www-form-urlencoded') return (bytes) => parseForm(decodeText(bytes, charset), charset);
  if (type === 'application/octet-stream') return (bytes) => bytes;
  return type.startsWith('text/') ? (bytes) => decodeText(bytes, charset) : undefined;
}

function decodeText(bytes: Buffer, charset: string): string {
  if (charset === 'utf-8') {
    const hasByteOrderMark = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf;
    return bytes.toString('utf8', hasByteOrderMark ? 3 : 0);
  }
  if (charset === 'iso-8859-1') return bytes.toString('latin1');
  const bigEndian = charset === 'utf-16' && bytes[0] === 0xfe && bytes[1] === 0xff;
  try {
    return new TextDecoder(bigEndian ? 'utf-16be' : charset).decode(bytes);
  } catch {
    throw new RejectedBody(415, `The charset "${charset}" is not supported. Use utf-8.`);
  }
}

function parseJson(text: string, takesAnyJson: boolean): unknown {
  if (text === '') return {};
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new RejectedBody(
      400,
      `The request body is not valid JSON: ${error instanceof Error ? error.message : error}`,
    );
  }
  // Functions written for Express count on being able to read properties of the body.
  if (takesAnyJson || (typeof value === 'object' && value !== null)) return value;
  throw new RejectedBody(400, 'A JSON request body must be an object or an array.');
}

function parseForm(text: string, charset: string): object {
  if (text.split('&', MAX_FORM_FIELDS + 1).length > MAX_FORM_FIELDS) {
    throw new RejectedBody(
      413,
      `The form has more than ${MAX_FORM_FIELDS} fields. Send JSON instead, or if it is no form, give its real ` +
        'Content-Type, such as application/octet-stream.',
    );
  }
  const decodeField =
    charset === 'utf-8' ? undefined : (escaped: string) => decodeText(percentDecode(escaped), charset);
  return { ...parseQuery(text, '&', '=', { maxKeys: 0, decodeURIComponent: decodeField }) };
}

export function percentDecode(text: string): Buffer {
  const bytes = text.replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return Buffer.from(bytes, 'latin1');
}
