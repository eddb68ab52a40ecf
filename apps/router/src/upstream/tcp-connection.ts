import { errorCode } from '@isomer/service';
import { writeSoon } from '../write-batch.ts';
import { Connection } from './connection.ts';
import { InstanceSocket } from './instance-socket.ts';

const DIAL_TIMEOUT_MS = 3000;

// Reads are handled one at a time and to the end, so every connection can use the same buffer.
const READ_BUFFER = Buffer.allocUnsafeSlow(64 * 1024);

/** A connection with a socket of its own, to which a streamed body or a WebSocket can be written. */
export class TcpConnection extends Connection {
  readonly socket: InstanceSocket;

  constructor(host: string, port: number) {
    super();
    const callback = (length: number) => {
      this.onRead(READ_BUFFER, length);
      return true;
    };
    this.socket = new InstanceSocket({ noDelay: true, onread: { buffer: READ_BUFFER, callback } });
    this.socket.connect({ host, port });
    const dialTimer = setTimeout(() => this.fail('unreachable', 'connecting timed out'), DIAL_TIMEOUT_MS);
    this.socket.once('connect', () => {
      clearTimeout(dialTimer);
      this.onConnected();
    });
    this.socket.on('error', (error) => {
      const dialFailure = errorCode(error) === 'ECONNREFUSED' ? 'refused' : 'unreachable';
      this.fail(this.isConnected ? 'broken' : dialFailure, error.message);
    });
    this.socket.once('end', () => this.onClosedByInstance());
    this.socket.once('close', () => clearTimeout(dialTimer));
  }

  get usable(): boolean {
    return !this.socket.destroyed;
  }

  /** After `send`: from then on, the rest of the request may be written to `socket`. */
  whenSent(callback: () => void): void {
    writeSoon(() => (this.isConnected ? callback() : this.socket.once('connect', callback)));
  }

  pause(): void {
    this.socket.pause();
  }

  resume(): void {
    this.socket.resume();
  }

  protected writeSoon(write: () => void): void {
    writeSoon(write);
  }

  protected write(head: string, body: Buffer | undefined): void {
    if (!body) return void this.socket.write(head, 'latin1');
    this.socket.cork();
    this.socket.write(head, 'latin1');
    this.socket.write(body);
    this.socket.uncork();
  }

  protected close(): void {
    this.socket.destroy();
  }
}
