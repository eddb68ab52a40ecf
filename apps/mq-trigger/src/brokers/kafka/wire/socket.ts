import type { LookupAddress } from 'node:dns';
import { connect, isIP, type LookupFunction, type Socket } from 'node:net';
import { checkServerIdentity, connect as connectTls, type PeerCertificate } from 'node:tls';
import { PlatformError } from '@isomer/service';
import type { Allowance } from '../../../delivery/budget.ts';
import { MAX_HELD_BYTES } from '../limits.ts';
import type { Address, KafkaSettings } from '../settings.ts';

export const FRAME_TOO_LARGE = 'FRAME_TOO_LARGE';

const KEEP_ALIVE_MS = 60_000;
const SIZE_BYTES = 4;
/** Up to this size a response needs no room in the budget, so that heartbeats and commits always pass. */
const SMALL_BYTES = 512 * 1024;

/** Connects to one of `addresses`, whatever the host is. The host is what the certificate must name. */
export function dial({ host, port }: Address, addresses: LookupAddress[], tls: KafkaSettings['tls']): Socket {
  const lookup: LookupFunction = (_name, _options, done) => process.nextTick(done, null, addresses);
  // Node does not look up a host that is an address, so it is given a name.
  const target = { host: 'kafka.invalid', port, lookup, autoSelectFamily: true };
  const identity = {
    servername: isIP(host) ? '' : host,
    checkServerIdentity: (_name: string, certificate: PeerCertificate) => checkServerIdentity(host, certificate),
  };
  const socket = tls ? connectTls({ ...target, ...tls, ...identity }) : connect(target);
  return socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_MS);
}

/** The announced sizes of the responses that a cluster is still sending. */
export interface Arriving {
  bytes: number;
  memory?: Allowance | undefined;
}

/** Follows the sizes of responses, which kafkajs would buffer whatever they are. */
export class FrameGuard {
  readonly #maxBytes: number;
  readonly #arriving: Arriving;
  #size = 0;
  #sizeBytesRead = 0;
  #reserved = 0;
  #left = 0;

  constructor(maxBytes: number, arriving: Arriving) {
    this.#maxBytes = maxBytes;
    this.#arriving = arriving;
  }

  /** Throws before kafkajs has seen the chunk. */
  check(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; ) {
      if (this.#left > 0) {
        const taken = Math.min(this.#left, chunk.length - at);
        at += taken;
        this.#left -= taken;
        if (this.#left === 0) this.release();
      } else {
        this.#size = this.#size * 256 + chunk.readUInt8(at++);
        if (++this.#sizeBytesRead === SIZE_BYTES) this.#begin();
      }
    }
  }

  release(): void {
    this.#arriving.bytes -= this.#reserved;
    if (this.#reserved > SMALL_BYTES) this.#arriving.memory?.add(-this.#reserved);
    this.#reserved = 0;
  }

  #begin(): void {
    const size = this.#size;
    if (size < SIZE_BYTES || size > this.#maxBytes) {
      throw new PlatformError(
        size > this.#maxBytes ? FRAME_TOO_LARGE : 'BAD_FRAME',
        `it announced a response of ${size} bytes, and the limit is ${this.#maxBytes}`,
      );
    }
    if (this.#arriving.bytes + size > MAX_HELD_BYTES) {
      throw new PlatformError('BAD_FRAME', `the brokers are sending more than ${MAX_HELD_BYTES} bytes at once`);
    }
    const memory = size > SMALL_BYTES ? this.#arriving.memory : undefined;
    if (memory?.hasRoom === false) throw new PlatformError('BAD_FRAME', 'there is no memory for its response for now');
    memory?.add(size);
    this.#arriving.bytes += size;
    this.#reserved = this.#left = size;
    this.#size = this.#sizeBytesRead = 0;
  }
}
