import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { replyText } from '../proxy/replies.ts';

/** Node stops reading a connection only when answers pile up on it, so requests that wait need a bound of their own. */
const MAX_PIPELINED = 128;

const waitingOn = new WeakMap<Socket, number>();

/**
 * Holds a request until those before it on its connection are answered. Run alongside them it could overtake them, and
 * then sit in the slot that they need, with an answer that cannot be sent.
 */
export function awaitTurn(response: ServerResponse, proceed: () => void): void {
  const { socket } = response.req;
  const waiting = waitingOn.get(socket) ?? 0;
  if (waiting >= MAX_PIPELINED) {
    return replyText(response, 429, `429 too many requests: ${waiting} are already pipelined on this connection`);
  }
  waitingOn.set(socket, waiting + 1);
  response.once('socket', () => {
    waitingOn.set(socket, (waitingOn.get(socket) ?? 1) - 1);
    // Node is still in the middle of handing the socket over.
    process.nextTick(() => socket.writable && proceed());
  });
}
