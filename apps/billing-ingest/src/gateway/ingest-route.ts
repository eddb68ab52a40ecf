import { hash, timingSafeEqual } from 'node:crypto';
import { INGEST_PATH } from '@isomer/protocol/billing-api';
import { type Context, Hono } from 'hono';
import { Refusal } from '../api/http.ts';
import type { Batch } from './batch.ts';
import type { Intake } from './intake.ts';
import type { GatewaySettings } from './settings.ts';
import { Splitter } from './splitter.ts';
import type { Tally } from './tally.ts';

const SMALLER = "Lower the logger's batch_max_size, or split the file";

const digestOf = (token: string) => hash('sha256', token, 'buffer');

function createTokenCheck({ INGEST_TOKEN: current, INGEST_TOKEN_OLD: old }: GatewaySettings): (c: Context) => void {
  // Digests have one length, so the time taken does not tell a token's.
  const accepted = [current, old].flatMap((token) => (token ? digestOf(token) : []));
  return (c) => {
    const given = digestOf(/^bearer +(.*)$/i.exec(c.req.header('authorization') ?? '')?.[1] ?? '');
    if (current && accepted.filter((digest) => timingSafeEqual(digest, given)).length > 0) return;
    c.header('WWW-Authenticate', 'Bearer');
    throw new Refusal(
      'unauthorized',
      current
        ? 'Send the value of INGEST_TOKEN as "Authorization: Bearer TOKEN". In auth_header, write "Bearer " too.'
        : 'This service takes no gateway logs, since it has no token. Set INGEST_TOKEN, and give the gateway the same.',
    );
  };
}

async function* chunksOf(request: Request): AsyncGenerator<Uint8Array> {
  try {
    // A cancel would close the connection before a refusal is sent.
    if (request.body) yield* request.body.values({ preventCancel: true });
  } catch {
    throw new Refusal('bad_request', 'The body did not arrive whole. Send it again.');
  }
}

async function readInto(batch: Batch, request: Request, settings: GatewaySettings): Promise<void> {
  const { INGEST_MAX_BODY_BYTES: maxBytes, INGEST_MAX_ENTRIES: maxEntries } = settings;
  const checkSize = (bytes: number) => {
    if (!(bytes > maxBytes)) return;
    throw new Refusal('too_large', `The body is over ${maxBytes} bytes. ${SMALLER}, or raise INGEST_MAX_BODY_BYTES.`);
  };
  checkSize(Number(request.headers.get('content-length')));
  if ((request.headers.get('content-encoding') ?? 'identity').toLowerCase() !== 'identity') {
    throw new Refusal('bad_request', 'The body has a Content-Encoding. Send it uncompressed.');
  }
  const splitter = new Splitter((text, object) => {
    if (batch.size < maxEntries) return batch.add(text, object);
    throw new Refusal('too_large', `The body has over ${maxEntries} entries. ${SMALLER}, or raise INGEST_MAX_ENTRIES.`);
  });
  let size = 0;
  for await (const chunk of chunksOf(request)) {
    if (size === 0 && ['fffe', 'feff', '1f8b'].includes(Buffer.from(chunk.subarray(0, 2)).toString('hex'))) {
      throw new Refusal('bad_request', 'The body is UTF-16 or gzip. Send it as plain UTF-8.');
    }
    size += chunk.length;
    checkSize(size);
    splitter.write(chunk);
  }
  splitter.end();
}

/** To APISIX every status below 400 means delivered, so the only such answer is the one after the commit. */
export function ingestRoute(intake: Intake, tally: Tally, settings: GatewaySettings): Hono {
  const checkToken = createTokenCheck(settings);
  let bodies = 0;

  async function take(c: Context): Promise<Response> {
    checkToken(c);
    if (bodies >= settings.INGEST_MAX_BODIES) {
      throw new Refusal('busy', `${bodies} batches are being taken already. Try again, or raise INGEST_MAX_BODIES.`);
    }
    bodies++;
    try {
      const batch = intake.open();
      await readInto(batch, c.req.raw, settings);
      const result = await intake.commit(batch);
      tally.taken(batch, result);
      return c.json(result);
    } finally {
      bodies--;
    }
  }

  return new Hono().on('POST', [INGEST_PATH, `${INGEST_PATH}/`], (c) =>
    take(c).catch((error: unknown) => {
      tally.refused(error instanceof Refusal ? error.code : 'unavailable');
      throw error;
    }),
  );
}
