import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';
import type { ChannelModel } from 'amqplib';
import type { Wire } from '../queues/wire.ts';

/** Type, channel and size. One more byte follows the payload. */
const HEADER = { bytes: 7, sizeAt: 3 };

/**
 * Lets the socket be read one frame in a turn of the event loop, until the function that it returns is called.
 * amqplib would read on past its handshake before anybody can listen for its errors, and those would end the process.
 */
function pace(socket: Socket, wire: Wire): () => void {
  const read = socket.read.bind(socket);
  let [left, isResting] = [0, false];
  socket.read = (size) => {
    if (size !== undefined) return read(size);
    if (isResting || wire.lost.aborted) return null;
    const bytes: Buffer | null = read(left || HEADER.bytes);
    if (bytes && left > 0) {
      [left, isResting] = [0, true];
      setImmediate(() => {
        isResting = false;
        socket.emit('readable');
      });
    } else if (bytes?.length === HEADER.bytes) left = bytes.readUInt32BE(HEADER.sizeAt) + 1;
    return bytes;
  };
  return () => void Reflect.deleteProperty(socket, 'read');
}

/** amqplib takes no socket and shows none before its handshake is over, but Node tells of each as it is made. */
export async function handshake(wire: Wire, connect: () => Promise<ChannelModel>): Promise<ChannelModel> {
  let stopPacing = () => {};
  const adopt = (event: unknown) => {
    stopPacing = pace(wire.adopt((event as { socket: Socket }).socket), wire);
  };
  subscribe('net.client.socket', adopt);
  let connecting: Promise<ChannelModel>;
  try {
    connecting = connect();
  } finally {
    unsubscribe('net.client.socket', adopt);
  }
  const lose = (error?: unknown) => wire.lose(error ?? new Error('it closed the connection'));
  // Only for the time limit. A refusal that comes with the end of the connection says more than that end.
  wire.answer(connecting).catch(() => {});
  const model = (await connecting).on('error', lose).on('close', lose);
  stopPacing();
  return model;
}
