import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import {
  CONTROL_HEADER,
  FOLLOW_HEADER,
  PROBE_PATH,
  RECEIPT_HEADER,
  type Refusal,
  SPECIALIZE_V1_PATH,
  SPECIALIZE_V2_PATH,
  type SpecializeFailure,
} from '@isomer/protocol/runtime';
import { TRUNK_HEADER, TRUNK_PROTOCOL } from '@isomer/protocol/trunk';
import { http } from './builtins.ts';
import type { Instance } from './calls/instance.ts';
import { serveCall } from './calls/invoke.ts';
import { WebSockets } from './calls/websockets.ts';
import { receiveBody } from './http/body.ts';
import { refuse, refuseUpgrade, replyText } from './http/own-replies.ts';
import { FunctionRequest } from './http/request.ts';
import { FunctionResponse } from './http/response.ts';
import type { Settings } from './settings.ts';
import { parseSpecialization, type Specialization, versionOneSpecialization } from './specialize.ts';
import { Trunk } from './trunk/trunk.ts';

/** A caller's 64 KiB, and room for what the router adds, which includes a second copy of the URL. */
const MAX_HEADER_BYTES = 144 * 1024;
/** Far above the variables that any process can be given. */
const MAX_SPECIALIZATION_BYTES = 32 * 1024 * 1024;
/** In a pod, only its own fetcher. A service mesh passes outside requests on from 127.0.0.6. */
const LOCAL_PEERS = ['127.0.0.1', '::ffff:127.0.0.1', '::1'];
const RECEIPT = `HTTP/1.1 100 Continue\r\n${TRUNK_HEADER}: 1\r\n\r\n`;

const asksForTrunk = ({ headers }: IncomingMessage) => TRUNK_HEADER in headers && headers.upgrade === TRUNK_PROTOCOL;

type Load = (specialization: Specialization) => Promise<Instance>;

/** The runtime's one listener: it tells the platform's requests from calls, and admits or refuses each call. */
export class RuntimeServer {
  readonly #settings: Settings;
  readonly #load: Load;
  readonly #webSockets: WebSockets;
  readonly #server = http.createServer({
    IncomingMessage: FunctionRequest,
    ServerResponse: FunctionResponse,
    maxHeaderSize: MAX_HEADER_BYTES,
    // The router owns these limits. A connection closed from this side could race with a call.
    keepAliveTimeout: 0,
    headersTimeout: 0,
    requestTimeout: 0,
    shouldUpgradeCallback: (request) => request.headers.upgrade?.toLowerCase() === 'websocket' || asksForTrunk(request),
  });
  #instance: Instance | undefined;
  #claimed = false;
  #stopping = false;

  constructor(settings: Settings, load: Load) {
    this.#settings = settings;
    this.#load = load;
    this.#webSockets = new WebSockets(settings.pingIntervalMs);
    this.#server.maxHeadersCount = 0;
    this.#server.on('request', (request, response) => this.#route(request, response));
    this.#server.on('checkContinue', (request, response) => {
      request.awaitsContinue = true;
      this.#route(request, response);
    });
    this.#server.on('upgrade', (request, socket, head) => this.#upgrade(request, socket, head));
  }

  get isSpare(): boolean {
    return !this.#claimed;
  }

  async listen(host: string | undefined, port: number): Promise<number> {
    await once(this.#server.listen({ host, port, backlog: 4096 }), 'listening');
    return (this.#server.address() as AddressInfo).port;
  }

  /** Keeps listening: a refusal tells the router that the call did not start, which a closed connection cannot. */
  async drain(): Promise<void> {
    this.#stopping = true;
    await this.#instance?.drain();
    await Trunk.endAll();
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }

  #route(request: FunctionRequest, response: FunctionResponse): void {
    const { method, url } = request;
    if (method === 'POST' && (url === SPECIALIZE_V2_PATH || url === SPECIALIZE_V1_PATH) && this.#mayControl(request)) {
      receiveBody(request, response, MAX_SPECIALIZATION_BYTES, () => void this.#specialize(request, response));
    } else if (method === 'GET' && url === PROBE_PATH && this.#settings.controlToken && this.#mayControl(request)) {
      response.status(204).end();
    } else if (this.#instance && request.headers[FOLLOW_HEADER]) {
      this.#instance.follow(request, response);
    } else {
      const admitted = this.#admit(request);
      if (typeof admitted === 'string') return refuse(response, admitted);
      if (request.headers[RECEIPT_HEADER]) request.socket.write(RECEIPT);
      serveCall(admitted, request, response);
    }
  }

  #upgrade(request: FunctionRequest, socket: Duplex, head: Buffer): void {
    if (asksForTrunk(request)) {
      return void new Trunk(socket as Socket, head, (channel) => this.#server.emit('connection', channel));
    }
    const admitted = this.#admit(request);
    if (typeof admitted === 'string') refuseUpgrade(socket, admitted);
    else this.#webSockets.serve(admitted, request, socket, head);
  }

  #admit(request: FunctionRequest): Instance | Refusal {
    if (!this.#instance || this.#stopping) return 'gone';
    return this.#instance.refusalOf(request) ?? this.#instance;
  }

  #mayControl(request: FunctionRequest): boolean {
    const { controlToken } = this.#settings;
    if (controlToken === undefined) return LOCAL_PEERS.includes(request.socket.remoteAddress ?? '');
    return equalInConstantTime(controlToken, request.headers[CONTROL_HEADER]);
  }

  async #specialize(request: FunctionRequest, response: FunctionResponse): Promise<void> {
    if (this.#claimed) return replyText(response, 400, 'This runtime has been specialized already.');
    const specialization =
      request.url === SPECIALIZE_V1_PATH
        ? versionOneSpecialization(this.#settings)
        : parseSpecialization(request.rawBody);
    if (!specialization) {
      const needs = '"filepath" and, in "isomer" if that is given, "slots" and "timeoutSeconds" above 0';
      return replyText(response, 400, `The body must be a JSON object with ${needs}.`);
    }
    this.#claimed = true;
    try {
      this.#instance = await this.#load(specialization);
      response.status(202).end();
    } catch (error) {
      this.#claimed = false;
      const failure: SpecializeFailure = { message: error instanceof Error ? error.message : String(error) };
      console.error(`The function could not be loaded: ${failure.message}`);
      response.status(500).json(failure);
    }
  }
}

/** Spares every instance the memory and the start-up time of `node:crypto`. */
function equalInConstantTime(expected: string, given: unknown): boolean {
  if (typeof given !== 'string' || given.length !== expected.length) return false;
  let difference = 0;
  for (let index = 0; index < expected.length; index++) {
    difference |= expected.charCodeAt(index) ^ given.charCodeAt(index);
  }
  return difference === 0;
}
