import type { IncomingHttpHeaders } from 'node:http';

function tokens(header: string | undefined): string[] {
  return header?.split(',').map((token) => token.trim().toLowerCase()) ?? [];
}

/** Whether the request asks to switch to any other protocol. */
export function isUpgrade(headers: IncomingHttpHeaders): boolean {
  return Boolean(headers.upgrade) && tokens(headers.connection).includes('upgrade');
}

export function isWebSocketUpgrade(headers: IncomingHttpHeaders): boolean {
  return isUpgrade(headers) && tokens(headers.upgrade).includes('websocket');
}
