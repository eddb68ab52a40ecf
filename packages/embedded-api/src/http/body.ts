import type { IncomingMessage } from 'node:http';
import { describeError } from '@isomer/service';
import { checkDepth } from '../formats/json.ts';
import { applyJsonPatch } from '../formats/json-patch.ts';
import { applyMergePatch } from '../formats/merge-patch.ts';
import { decodeProtobuf } from '../formats/protobuf.ts';
import { applyStrategicPatch } from '../formats/strategic-patch.ts';
import { isCustom, type Kind } from '../kinds.ts';
import { ApiError, badRequest } from '../status.ts';

const JSON_PATCH = 'application/json-patch+json';
const MERGE_PATCH = 'application/merge-patch+json';
const STRATEGIC_PATCH = 'application/strategic-merge-patch+json';

function mediaTypeOf(request: IncomingMessage): string {
  return request.headers['content-type']?.split(';')[0]?.trim().toLowerCase() || 'application/json';
}

function unsupported(type: string, accepted: string[]): ApiError {
  return new ApiError('UnsupportedMediaType', `cannot read a body of type ${type}; send ${accepted.join(' or ')}`);
}

function readBytes(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= maxBytes) chunks.push(chunk);
      else reject(new ApiError('RequestEntityTooLarge', `a request may hold at most ${maxBytes} bytes`));
    });
    request.once('end', () => resolve(Buffer.concat(chunks)));
    request.once('error', () => reject(badRequest('the request ended before its body did')));
  });
}

function parseJson(bytes: Buffer): unknown {
  let value: unknown;
  try {
    // Unlike Buffer's decoder, this one drops a byte order mark.
    value = JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    throw badRequest(`the body is not valid JSON: ${describeError(error)}`);
  }
  checkDepth(value);
  return value;
}

/** Undefined if there is no body. */
export async function readDocument(request: IncomingMessage, maxBytes: number): Promise<unknown> {
  const type = mediaTypeOf(request);
  const bytes = await readBytes(request, maxBytes);
  if (bytes.length === 0) return undefined;
  if (type === 'application/json') return parseJson(bytes);
  if (type === 'application/vnd.kubernetes.protobuf') return decodeProtobuf(bytes);
  throw unsupported(type, ['application/json']);
}

export async function readPatch(
  request: IncomingMessage,
  kind: Kind,
  maxBytes: number,
): Promise<(target: unknown) => unknown> {
  const type = mediaTypeOf(request);
  if (type.startsWith('application/apply-patch+')) {
    throw new ApiError(
      'UnsupportedMediaType',
      'Isomer standalone has no server-side apply; apply without --server-side',
    );
  }
  const accepted = isCustom(kind) ? [MERGE_PATCH, JSON_PATCH] : [MERGE_PATCH, JSON_PATCH, STRATEGIC_PATCH];
  if (!accepted.includes(type)) throw unsupported(type, accepted);
  const patch = parseJson(await readBytes(request, maxBytes));
  if (type === JSON_PATCH) return (target) => applyJsonPatch(target, patch, maxBytes);
  return (target) => (type === MERGE_PATCH ? applyMergePatch(target, patch) : applyStrategicPatch(target, patch));
}
