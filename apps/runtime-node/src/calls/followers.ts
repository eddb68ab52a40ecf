import type { FunctionRequest } from '../http/request.ts';
import type { FunctionResponse } from '../http/response.ts';
import type { Call } from './call.ts';

const MAX_LINE = 64;

/** Tells routers when calls are over, so that they can time by their own clocks what goes on after an answer. */
export class Followers {
  /** Every call that is not over, with the router that has asked about it. */
  readonly #calls = new Map<string, FunctionResponse | undefined>();
  readonly #onNoneLeft: () => void;
  #count = 0;

  constructor(calls: Iterable<Call>, onNoneLeft: () => void) {
    this.#onNoneLeft = onNoneLeft;
    for (const call of calls) this.track(call);
  }

  track({ scope: { callId } }: Call): void {
    if (callId && !this.#calls.has(callId)) this.#calls.set(callId, undefined);
  }

  forget({ scope: { callId } }: Call): void {
    if (!callId) return;
    this.#calls.get(callId)?.write(`${callId}\n`);
    this.#calls.delete(callId);
  }

  serve(request: FunctionRequest, response: FunctionResponse): void {
    let partialLine = '';
    this.#count++;
    request.on('data', (chunk: Buffer) => {
      const ids = (partialLine + chunk.toString('latin1')).split('\n');
      partialLine = ids.pop()?.slice(0, MAX_LINE) ?? '';
      // The call itself came by another connection, which may be read later in this turn. A trunk starts it after that.
      setImmediate(() => setImmediate(() => this.#ask(ids, response)));
    });
    response.on('close', () => {
      if (--this.#count === 0) this.#onNoneLeft();
    });
    response.writeHead(200).flushHeaders();
  }

  #ask(ids: string[], response: FunctionResponse): void {
    for (const id of ids) {
      if (this.#calls.has(id)) this.#calls.set(id, response);
      else response.write(`${id}\n`);
    }
  }
}
