import { createServer } from 'node:http';
import { listen } from '@isomer/service';

export interface Gate extends AsyncDisposable {
  readonly url: string;
  /** How many requests have come. */
  readonly arrivals: number;
  open(): void;
}

/** A server that answers no request until it is opened. */
export async function closedGate(host: string): Promise<Gate> {
  const { promise: opened, resolve: open } = Promise.withResolvers<void>();
  let arrivals = 0;
  const server = createServer((_, response) => {
    arrivals++;
    void opened.then(() => response.end());
  });
  const listener = await listen(server, { host, port: 0 });
  return {
    url: listener.url,
    get arrivals() {
      return arrivals;
    },
    open,
    async [Symbol.asyncDispose]() {
      open();
      await listener.close();
    },
  };
}
