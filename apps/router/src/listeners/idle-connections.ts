import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import { currentResponse } from './pipelining.ts';

interface Activity {
  bytes: number;
  quietSweeps: number;
}

const SWEEPS_PER_LIMIT = 4;

/**
 * Closes connections that have had their answer and then moved no byte for `limitMs`. Node's own keep-alive timeout sets
 * and clears a timer for each request, and does not cover a caller that never reads the end of its answer.
 */
export function closeIdleConnections(server: Server, limitMs: number): void {
  const connections = new Map<Socket, Activity>();
  server.on('connection', (socket) => {
    connections.set(socket, { bytes: 0, quietSweeps: 0 });
    socket.once('close', () => connections.delete(socket));
  });
  server.once('listening', () => {
    const timer = setInterval(() => sweep(connections), limitMs / SWEEPS_PER_LIMIT);
    server.once('close', () => clearInterval(timer));
  });
}

function sweep(connections: Map<Socket, Activity>): void {
  for (const [socket, activity] of connections) {
    const bytes = socket.bytesRead + socket.bytesWritten - socket.writableLength;
    // An answer that is still to come has its function's own limits. A WebSocket's ends with the socket.
    const isAnswered = socket.writableEnded || currentResponse(socket)?.writableEnded !== false;
    activity.quietSweeps = isAnswered && bytes === activity.bytes ? activity.quietSweeps + 1 : 0;
    activity.bytes = bytes;
    if (activity.quietSweeps >= SWEEPS_PER_LIMIT) socket.destroy();
  }
}
