// The client's own transport dials by itself, cannot be stopped meanwhile, and takes whatever a server sends.
import type { Socket } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';
import { PlatformError } from '@isomer/service';
import type { Transport } from '@nats-io/transport-node';
import { BROKER_REASONS } from '../driver.ts';
import { followLines, notOfProtocol } from '../queues/lines.ts';
import { type Limits, nameOf, tooLargeToRead } from '../queues/settings.ts';
import type { Wire } from '../queues/wire.ts';

/** A stream stores no more. */
export const MAX_HEADER_BYTES = 64 * 1024;
/** A server may ask for answers, and not read them. */
const MAX_UNSENT_WRITES = 10_000;
const CRLF_BYTES = 2;

/** Throws at the first line that is not NATS, or that announces too much. */
export function followNats(limits: Limits): (chunk: Buffer) => void {
  return followLines((line) => {
    if (/^(PING$|PONG$|\+OK$|-ERR |INFO )/.test(line)) return 0;
    const [, headerBytes = 0, bytes] =
      /^HMSG (?:\S+ +){2,3}(\d+) (\d+)$/.exec(line) ?? /^MSG (?:\S+ +){2,3}()(\d+)$/.exec(line) ?? [];
    if (bytes === undefined) throw notOfProtocol();
    if (Number(headerBytes) > MAX_HEADER_BYTES || Number(bytes) > limits.maxBytes) throw tooLargeToRead(limits);
    return Number(bytes) + CRLF_BYTES;
  });
}

interface GreetedTransport extends Transport {
  /** The `connect_urls` of the server's greeting. */
  advertised: unknown;
}

/** Resolves to the INFO line with which a server begins, before any TLS. */
function greeting(socket: Socket): Promise<Buffer> {
  const chunks: Buffer[] = [];
  return new Promise((resolve) => {
    socket.on('data', function collect(chunk: Buffer) {
      chunks.push(chunk);
      if (!chunk.includes('\n')) return;
      socket.off('data', collect).pause();
      resolve(Buffer.concat(chunks));
    });
  });
}

export async function openTransport(
  wire: Wire,
  tls: SecureContext | undefined,
  limits: Limits,
): Promise<GreetedTransport> {
  const plain = await wire.dial(followNats(limits));
  const received = await wire.answer(greeting(plain));
  const infoLine = received.subarray(0, received.indexOf('\n') + 1);
  const info = JSON.parse(infoLine.toString().slice('INFO '.length));
  if (tls && !info.tls_required && !info.tls_available) {
    const message = `The settings ask for TLS, which NATS at ${nameOf(wire.endpoint)} does not offer.`;
    throw new PlatformError(BROKER_REASONS.untrusted, message);
  }
  const isEncrypted = Boolean(tls || info.tls_required);
  const socket = isEncrypted ? await wire.secure(plain, tls ?? createSecureContext(), followNats(limits)) : plain;
  const closed = new Promise<Error>((resolve) => wire.lost.addEventListener('abort', () => resolve(wire.lost.reason)));
  const close = (cause?: Error) => wire.lose(cause ?? new Error('it stopped answering'));
  let unsent = 0;
  wire.lost.throwIfAborted();

  return {
    advertised: info.connect_urls,
    lang: 'isomer',
    version: '1',
    tlsUpgraded: isEncrypted,
    get isClosed() {
      return wire.lost.aborted;
    },
    connect: async () => {},
    async *[Symbol.asyncIterator]() {
      try {
        // Whatever followed that line in the clear must not pass for having come over TLS.
        yield isEncrypted ? infoLine : received;
        yield* socket;
      } catch (error) {
        wire.lose(error);
      } finally {
        close();
      }
    },
    isEncrypted: () => isEncrypted,
    send(frame) {
      if (++unsent > MAX_UNSENT_WRITES) close(new Error('it does not read what we send'));
      if (!wire.lost.aborted) socket.write(frame, () => unsent--);
    },
    close: async (cause) => close(cause),
    disconnect: close,
    discard: close,
    closed: () => closed,
  };
}
