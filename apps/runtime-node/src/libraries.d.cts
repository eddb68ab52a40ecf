import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import type { Stream } from 'node:stream';
import type { transform } from 'sucrase';
import type { WebSocketServer } from 'ws';

type Negotiate = (offers: string[]) => string[] | string | false;

/** The parts of each library that the runtime uses. */
export declare const libraries: {
  accepts(): (request: IncomingMessage) => Record<'types' | 'encodings' | 'charsets' | 'languages', Negotiate>;
  /** The runtime's own, for state and for calling functions. */
  clients(): typeof import('./services/clients.ts');
  contentDisposition(): { create(filename?: string): string };
  cookie(): { serialize(name: string, value: string, options: object): string };
  encodeUrl(): (url: string) => string;
  fresh(): (request: IncomingHttpHeaders, response: Record<string, unknown>) => boolean;
  mime(): { contentType(extension: string): string | false };
  /** The runtime's own, for OpenWhisk actions. */
  openWhisk(): typeof import('./openwhisk/adapter.ts');
  rangeParser(): (size: number, header: string, options?: object) => number | { start: number; end: number }[];
  send(): (request: IncomingMessage, path: string, options: object) => Stream;
  sucrase(): { transform: typeof transform };
  typeIs(): (request: IncomingMessage, types: string[]) => string | false | null;
  vary(): (response: ServerResponse, field: string | string[]) => void;
  ws(): { WebSocketServer: typeof WebSocketServer };
};
