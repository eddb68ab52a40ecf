import type { IncomingMessage } from 'node:http';
import { openIncomingBody } from './incoming.ts';
import { createVerifier, type Verification, type VerifierOptions } from './verifier.ts';

/** Verifies `node:http` requests. It consumes the request: read `body` instead, and dispose of it when done. */
export function createNodeVerifier(options: VerifierOptions): (request: IncomingMessage) => Promise<Verification> {
  const verify = createVerifier(options);
  return (request) =>
    verify({
      method: request.method ?? '',
      uri: request.url ?? '',
      header: (name) => request.headers[name]?.toString(),
      openBody: () => openIncomingBody(request),
    });
}
