import { timingSafeEqual } from 'node:crypto';
import { type BodyOptions, BodyStore, BodyTooLarge, EMPTY_BODY, SpoolFull, type VerifiedBody } from './body.ts';
import type { CandidateKey } from './keys.ts';
import {
  computeSignature,
  MAX_SKEW_SECONDS,
  NAMESPACE_HEADER,
  SHA256_HEX,
  SIGNATURE_HEADER,
  TIMESTAMP_HEADER,
} from './signature.ts';

export interface VerifierOptions extends BodyOptions {
  /** The keys to try, in order. Asked for each request, so it may change its answer. The claim is not yet proven. */
  keys(claimedNamespace: string | undefined): readonly CandidateKey[];
  /** Milliseconds since the Unix epoch. */
  now?: (() => number) | undefined;
}

export interface Refusal {
  ok: false;
  status: 401 | 413 | 503;
  /** For the server's log. It holds no text of the caller's. */
  reason: string;
}

/** `namespace` is that of the key that matched, never the caller's claim. */
export type Verification = { ok: true; namespace: string | undefined; body: VerifiedBody } | Refusal;

/** A request as any server presents it. */
export interface ReceivedRequest {
  method: string;
  uri: string;
  header(name: string): string | undefined;
  /** Called only once the headers have passed. */
  openBody(): AsyncIterable<Uint8Array> | undefined;
}

interface Claim {
  timestamp: number;
  signature: Buffer;
  namespace: string | undefined;
}

const UNIX_SECONDS = /^\d{1,15}$/;
const NAMESPACE_NAME = /^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$/;

class BodyCutShort extends Error {}

export function createVerifier(options: VerifierOptions): (request: ReceivedRequest) => Promise<Verification> {
  const store = new BodyStore(options);
  const now = options.now ?? Date.now;

  return async (request) => {
    const claim = readClaim(request, now());
    if ('reason' in claim) return claim;
    const keys = options.keys(claim.namespace);
    if (keys.length === 0) return unauthorized('There is no key for this caller.');
    const body = await readBody(request, store);
    if ('reason' in body) return body;

    let signer: CandidateKey | undefined;
    try {
      const fields = { method: request.method, uri: request.uri, bodySha256: body.sha256, timestamp: claim.timestamp };
      signer = keys.find(({ key }) => timingSafeEqual(computeSignature(key, fields), claim.signature));
    } finally {
      if (!signer) await body.dispose();
    }
    if (!signer) return unauthorized('The signature fits no key. Check the master secret and the service name.');
    return { ok: true, namespace: signer.namespace, body };
  };
}

function unauthorized(reason: string): Refusal {
  return { ok: false, status: 401, reason };
}

function readClaim(request: ReceivedRequest, nowMs: number): Claim | Refusal {
  const timestamp = request.header(TIMESTAMP_HEADER);
  const signature = request.header(SIGNATURE_HEADER);
  const namespace = request.header(NAMESPACE_HEADER) || undefined;
  if (!timestamp || !signature) return unauthorized('The request is not signed.');
  if (!UNIX_SECONDS.test(timestamp)) return unauthorized('The timestamp is not in Unix seconds.');
  if (!SHA256_HEX.test(signature)) return unauthorized('The signature is not 64 lower-case hex digits.');
  if (namespace && !NAMESPACE_NAME.test(namespace)) return unauthorized('The namespace is not a valid name.');
  const skew = Math.abs(Math.floor(nowMs / 1000) - Number(timestamp));
  if (!(skew <= MAX_SKEW_SECONDS)) {
    return unauthorized(`The timestamp is ${skew} s from this clock, and ${MAX_SKEW_SECONDS} s is the most allowed.`);
  }
  return { timestamp: Number(timestamp), signature: Buffer.from(signature, 'hex'), namespace };
}

/** What the caller did wrong is a refusal. What went wrong here, such as a full disk, is thrown. */
async function readBody(request: ReceivedRequest, store: BodyStore): Promise<VerifiedBody | Refusal> {
  try {
    store.checkSize(Number(request.header('content-length') ?? 0));
    const source = request.openBody();
    return source ? await store.keep(blamingTheCaller(source)) : EMPTY_BODY;
  } catch (error) {
    if (error instanceof BodyTooLarge) return { ok: false, status: 413, reason: error.message };
    if (error instanceof SpoolFull) return { ok: false, status: 503, reason: error.message };
    if (error instanceof BodyCutShort) return unauthorized('The caller hung up before the end of the body.');
    throw error;
  }
}

async function* blamingTheCaller(source: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* source;
  } catch {
    throw new BodyCutShort();
  }
}
