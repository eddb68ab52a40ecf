import { describeError } from '@isomer/service';
import { PbfReader } from 'pbf';
import { ApiError, badRequest } from '../status.ts';
import type { JsonObject } from './json.ts';

/** Reads one occurrence of a field; `earlier` is what the occurrences before it gave. */
type Read = (reader: PbfReader, earlier?: unknown) => unknown;
type Fields = Record<number, readonly [name: string, read: Read]>;

const VARINT = 0;
const LENGTH_DELIMITED = 2;

function readBytes(reader: PbfReader): Buffer {
  if (reader.type !== LENGTH_DELIMITED) throw new Error('a field has the wrong type');
  const bytes = reader.readBytes();
  if (!(reader.pos <= reader.length)) throw new Error('it ends in the middle of a field');
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

function readNumber(reader: PbfReader): number {
  if (reader.type !== VARINT) throw new Error('a field has the wrong type');
  return reader.readVarint(true);
}

function decode(bytes: Uint8Array, fields: Fields): JsonObject {
  return new PbfReader(bytes).readFields<JsonObject>((number, result, reader) => {
    const [name, read] = fields[number] ?? [];
    if (name && read) result[name] = read(reader, result[name]);
  }, {});
}

// Go writes unset strings as empty ones here, where its JSON leaves them out.
const text: Read = (reader) => readBytes(reader).toString() || undefined;
const base64: Read = (reader) => readBytes(reader).toString('base64');
const flag: Read = (reader) => readNumber(reader) !== 0;

function message(fields: Fields): Read {
  return (reader) => decode(readBytes(reader), fields);
}

function listOf(read: Read): Read {
  return (reader, earlier) => {
    const list: unknown[] = Array.isArray(earlier) ? earlier : [];
    list.push(read(reader));
    return list;
  };
}

function mapOf(read: Read): Read {
  return (reader, earlier = Object.create(null)) => {
    const { key = '', value = '' } = decode(readBytes(reader), { 1: ['key', text], 2: ['value', read] });
    return Object.assign(Object(earlier), { [String(key)]: value });
  };
}

// Field numbers are those of Kubernetes' generated.proto files. Fields that only a server sets are not read.
const ownerReference = message({
  1: ['kind', text],
  3: ['name', text],
  4: ['uid', text],
  5: ['apiVersion', text],
  6: ['controller', flag],
  7: ['blockOwnerDeletion', flag],
});

const metadata = message({
  1: ['name', text],
  2: ['generateName', text],
  3: ['namespace', text],
  5: ['uid', text],
  6: ['resourceVersion', text],
  11: ['labels', mapOf(text)],
  12: ['annotations', mapOf(text)],
  13: ['ownerReferences', listOf(ownerReference)],
  14: ['finalizers', listOf(text)],
});

const resourceAttributes = message({
  1: ['namespace', text],
  2: ['verb', text],
  3: ['group', text],
  4: ['version', text],
  5: ['resource', text],
  6: ['subresource', text],
  7: ['name', text],
});

const nonResourceAttributes = message({ 1: ['path', text], 2: ['verb', text] });

const KINDS: Record<string, Fields> = {
  Namespace: { 1: ['metadata', metadata] },
  ConfigMap: {
    1: ['metadata', metadata],
    2: ['data', mapOf(text)],
    3: ['binaryData', mapOf(base64)],
    4: ['immutable', flag],
  },
  Secret: {
    1: ['metadata', metadata],
    2: ['data', mapOf(base64)],
    3: ['type', text],
    4: ['stringData', mapOf(text)],
    5: ['immutable', flag],
  },
  SelfSubjectAccessReview: {
    2: [
      'spec',
      message({ 1: ['resourceAttributes', resourceAttributes], 2: ['nonResourceAttributes', nonResourceAttributes] }),
    ],
  },
  DeleteOptions: {
    2: ['preconditions', message({ 1: ['uid', text], 2: ['resourceVersion', text] })],
    3: ['orphanDependents', flag],
    4: ['propagationPolicy', text],
    5: ['dryRun', listOf(text)],
  },
};

const MAGIC = Buffer.from('k8s\0');
const ENVELOPE: Fields = {
  1: ['type', message({ 1: ['apiVersion', text], 2: ['kind', text] })],
  2: ['raw', readBytes],
};

function decodeEnvelope(body: Buffer): JsonObject {
  if (!body.subarray(0, MAGIC.length).equals(MAGIC)) throw new Error('it does not start with "k8s"');
  const { type, raw } = decode(body.subarray(MAGIC.length), ENVELOPE);
  const { apiVersion, kind } = Object(type);
  if (!kind || !Buffer.isBuffer(raw)) throw new Error('it holds no object');
  const fields = Object.hasOwn(KINDS, kind) ? KINDS[kind] : undefined;
  if (!fields) throw new ApiError('UnsupportedMediaType', `a ${kind} cannot be sent as protobuf here; send JSON`);
  return { apiVersion, kind, ...decode(raw, fields) };
}

/** The JSON form of a Kubernetes protobuf body, for the kinds that kubectl sends that way. */
export function decodeProtobuf(body: Buffer): unknown {
  try {
    return JSON.parse(JSON.stringify(decodeEnvelope(body)));
  } catch (error) {
    throw error instanceof ApiError ? error : badRequest(`the body is not valid protobuf: ${describeError(error)}`);
  }
}
