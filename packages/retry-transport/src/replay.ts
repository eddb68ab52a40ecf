type Body = NonNullable<RequestInit['body']>;

export interface PreparedBody {
  replayable: boolean;
  /** What to put over the caller's `init`. */
  init: Pick<RequestInit, 'body' | 'duplex'>;
}

/** Strings, bytes, Blobs and forms can be sent again as they are. A stream can if it ends within `maxBytes`. */
export async function prepareBody(
  body: Body | null,
  maxBytes: number,
  signal: AbortSignal | undefined,
): Promise<PreparedBody> {
  if (body === null || typeof body !== 'object' || !(Symbol.asyncIterator in body)) {
    return { replayable: true, init: {} };
  }
  const reader = (body instanceof ReadableStream ? body : ReadableStream.from(body)).getReader();
  const { chunks, ended } = await readAhead(reader, maxBytes, signal);
  if (ended) return { replayable: true, init: { body: Buffer.concat(chunks) } };
  return { replayable: false, init: { body: resume(chunks, reader), duplex: 'half' } };
}

type Reader = ReadableStreamDefaultReader<Uint8Array | string>;

async function readAhead(reader: Reader, maxBytes: number, signal: AbortSignal | undefined) {
  // Cancelling also ends a read that is waiting on a stalled stream.
  const cancel = () => void reader.cancel(signal?.reason).catch(() => {});
  if (signal?.aborted) cancel();
  signal?.addEventListener('abort', cancel, { once: true });
  try {
    const chunks: Buffer[] = [];
    for (let size = 0; size <= maxBytes; ) {
      const { done, value } = await reader.read();
      signal?.throwIfAborted();
      if (done) return { chunks, ended: true };
      // A copy, since a producer may fill the same buffer again.
      const chunk = Buffer.from(value);
      chunks.push(chunk);
      size += chunk.length;
    }
    return { chunks, ended: false };
  } finally {
    signal?.removeEventListener('abort', cancel);
  }
}

/** What was read ahead, then the rest. */
function resume(chunks: Buffer[], reader: Reader): ReadableStream<Uint8Array> {
  return new ReadableStream({
    start(controller) {
      for (const chunk of chunks.splice(0)) controller.enqueue(chunk);
    },
    async pull(controller) {
      const { done, value } = await reader.read();
      if (done) controller.close();
      else controller.enqueue(Buffer.from(value));
    },
    cancel: (reason) => reader.cancel(reason),
  });
}
