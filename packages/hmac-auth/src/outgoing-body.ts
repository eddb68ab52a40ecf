import { createHash, hash } from 'node:crypto';
import type { BodyStore, VerifiedBody } from './body.ts';
import { ended } from './ended.ts';

type Body = NonNullable<RequestInit['body']>;

/** A body whose hash is known, and which can still be sent. */
export interface OutgoingBody {
  sha256: string;
  content: Body | null;
  /** Too large to be held in memory. */
  large?: boolean;
  /** Frees what was kept for sending. Takes the response, if there was one. */
  release?(response: Response | undefined): Promise<void>;
}

/** Hashes `body`, and adds to `headers` what `fetch` would have inferred from its original form. */
export async function prepareBody(
  body: Body | null,
  headers: Headers,
  store: BodyStore,
  signal: AbortSignal | undefined,
): Promise<OutgoingBody> {
  if (body === null || typeof body === 'string') return { sha256: hash('sha256', body ?? ''), content: body };
  if (body instanceof Blob) {
    const sha256 = await hashStream(abortable(body.stream(), signal));
    return { sha256, content: body, large: body.size > store.maxMemoryBytes };
  }

  // A form gets a new boundary each time it is encoded, so it is encoded once, here.
  const encoded = new Response(body);
  const type = encoded.headers.get('content-type');
  if (type && !headers.has('content-type')) headers.set('content-type', type);
  const kept = await store.keep(abortable(encoded.body ?? new Blob([]).stream(), signal));
  if (kept.bytes) return { sha256: kept.sha256, content: kept.bytes };
  headers.set('content-length', String(kept.size));
  return fromSpool(kept);
}

function abortable(stream: ReadableStream<Uint8Array>, signal: AbortSignal | undefined): AsyncIterable<Uint8Array> {
  return signal ? stream.pipeThrough(new TransformStream(), { signal }) : stream;
}

async function hashStream(source: AsyncIterable<Uint8Array>): Promise<string> {
  const digest = createHash('sha256');
  for await (const chunk of source) digest.update(chunk);
  return digest.digest('hex');
}

function fromSpool(kept: VerifiedBody): OutgoingBody {
  const chunks = kept.stream()[Symbol.asyncIterator]();
  let disposed = false;
  const dispose = () => {
    disposed = true;
    return kept.dispose();
  };
  const content = new ReadableStream<Uint8Array>({
    async pull(controller) {
      try {
        const { done, value } = await chunks.next();
        if (!done) return controller.enqueue(value);
        controller.close();
        await dispose();
      } catch (error) {
        // Once disposed, the upload only stops: an error would also break a response that is being read.
        if (!disposed) throw error;
      }
    },
    cancel: dispose,
  });
  const release = async (response: Response | undefined) => {
    // A server that answers with success before the upload's end may still be reading it.
    if (disposed || !response?.ok || !response.body) return dispose();
    ended(response.body)
      .then(dispose)
      .catch(() => {});
  };
  return { sha256: kept.sha256, content, large: true, release };
}
