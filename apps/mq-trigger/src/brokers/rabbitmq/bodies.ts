import type { Channel } from 'amqplib';
import type { Wire } from '../queues/wire.ts';

/** A server cuts a body into frames of at least 4 KiB. Each costs memory of its own. */
const MIN_PIECE_BYTES = 1024;

interface Frame {
  /** In the header of a message. */
  size?: number;
  fields?: object;
  content?: Buffer;
}

/** Has the properties of each message whose body was left out. */
export const withoutBody = new WeakSet<object>();

/**
 * amqplib collects a body of any size, and has no setting for it. This passes a larger message on without its body.
 * Closing the connection instead would count as a delivery, and a quorum queue drops a message after twenty.
 */
export function boundBodies(channel: Channel, wire: Wire, maxBytes: number): void {
  const inner = channel as unknown as { acceptMessageFrame(frame: Frame): void };
  const accept = inner.acceptMessageFrame.bind(inner);
  let [isSkipping, piecesLeft] = [false, 0];
  inner.acceptMessageFrame = (frame) => {
    if (frame.size !== undefined) {
      isSkipping = frame.size > maxBytes;
      piecesLeft = frame.size / MIN_PIECE_BYTES + 1;
      if (isSkipping && frame.fields) withoutBody.add(frame.fields);
      return accept(isSkipping ? { ...frame, size: 0 } : frame);
    }
    if (frame.content && isSkipping) return;
    if (frame.content && --piecesLeft < 0) return wire.lose(new Error('it sends a message in too many pieces'));
    accept(frame);
  };
}
