import type { Duplex } from 'node:stream';
import type { WebSocket, WebSocketServer } from 'ws';
import type { FunctionRequest } from '../http/request.ts';
import { libraries } from '../libraries.cjs';
import { Call } from './call.ts';
import type { Instance } from './instance.ts';
import { bindEvents, scopes } from './scope.ts';

const GOING_AWAY = 1001;
const INTERNAL_ERROR = 1011;

/** Calls the function once for each WebSocket, with the socket and the set of all that are open. */
export class WebSockets {
  readonly #pingIntervalMs: number;
  #server: WebSocketServer | undefined;

  constructor(pingIntervalMs: number) {
    this.#pingIntervalMs = pingIntervalMs;
  }

  serve(instance: Instance, request: FunctionRequest, connection: Duplex, head: Buffer): void {
    this.#server ??= new (libraries.ws().WebSocketServer)({ noServer: true, maxPayload: instance.bodyLimit });
    const { clients } = this.#server;
    let socket: WebSocket | undefined;
    const call = new Call(instance, request, {
      openEnded: true,
      // An error over one message is logged, and the conversation goes on.
      abort: () => {},
      stop: () => socket?.close(GOING_AWAY),
    });
    bindEvents(connection, call.scope);
    // The router may see the connection end, and send its next call, before `ws` reports that it has closed.
    for (const event of ['end', 'finish', 'close']) connection.on(event, () => call.releaseSlot());
    connection.on('close', () => socket ?? call.disconnected());
    this.#server.handleUpgrade(request, connection, head, (opened) => {
      socket = opened;
      bindEvents(opened, call.scope);
      opened.on('error', (error) => console.error(`The WebSocket failed: ${error.message}`));
      // The function's own close listeners come after this one, and may still print.
      opened.on('close', () => queueMicrotask(() => call.disconnected()));
      this.#keepAlive(opened);
      void scopes.run(call.scope, async () => {
        try {
          await instance.handler(opened, clients, request);
        } catch (error) {
          console.error('The function failed:', error);
          opened.close(INTERNAL_ERROR);
        }
      });
    });
  }

  /** A peer that vanished would otherwise hold its slot for ever. */
  #keepAlive(socket: WebSocket): void {
    let answered = true;
    const timer = setInterval(() => {
      if (answered) socket.ping();
      else socket.terminate();
      answered = false;
    }, this.#pingIntervalMs);
    socket.on('pong', () => {
      answered = true;
    });
    socket.on('close', () => clearInterval(timer));
  }
}
