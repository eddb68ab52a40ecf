import type { Socket } from 'node:net';
import type { Tunnel } from '@isomer/controller/port-forward';
import { Agent, fetch as undiciFetch } from 'undici';

/** A `fetch` that sends each request through a tunnel of its own. */
export function fetchThrough(tunnel: () => Promise<Tunnel>): typeof fetch {
  const dispatcher = new Agent({
    pipelining: 0,
    connect(_options, done) {
      tunnel().then(
        (socket) => done(null, socket as unknown as Socket),
        (error: Error) => done(error, null),
      );
    },
  });
  // The global fetch is another copy of undici, which does not take this one's pools.
  const through: typeof undiciFetch = (input, init) => undiciFetch(input, { ...init, dispatcher });
  return through as unknown as typeof fetch;
}
