import { type BodyOptions, BodyStore } from './body.ts';
import { prepareBody } from './outgoing-body.ts';
import { NAMESPACE_HEADER, signRequest } from './signature.ts';

/** The body options apply to bodies that must be kept in order to be hashed first: all but strings and Blobs. */
export interface SigningOptions extends BodyOptions {
  key: Uint8Array;
  /** The namespace that `key` was derived for. */
  namespace?: string | undefined;
  /** Default: the global `fetch`. */
  fetch?: typeof fetch | undefined;
  /** Milliseconds since the Unix epoch. */
  now?: (() => number) | undefined;
}

/** A `fetch` that signs each request. It never follows a redirect, which would hand the signature to another host. */
export function createSigningFetch(options: SigningOptions): typeof fetch {
  const { key, namespace, now = Date.now } = options;
  const store = new BodyStore(options);

  return async (input, init = {}) => {
    const request = typeof input === 'object' && 'method' in input ? input : undefined;
    const url = new URL(request?.url ?? String(input));
    const method = (init.method ?? request?.method ?? 'GET').toUpperCase();
    const headers = new Headers(init.headers ?? request?.headers);
    const signal = (init.signal === undefined ? request?.signal : init.signal) ?? undefined;
    const body = await prepareBody(init.body ?? request?.body ?? null, headers, store, signal);
    let response: Response | undefined;
    try {
      // Versions of `fetch` differ on whether they send the "?" of an empty query; this drops it.
      if (url.search === '') url.search = '';
      const uri = url.pathname + url.search;
      // The time is read last, since hashing a large body takes a while.
      const signed = signRequest(key, { method, uri, bodySha256: body.sha256, namespace, now: now() });
      headers.delete(NAMESPACE_HEADER);
      for (const [name, value] of Object.entries(signed)) headers.set(name, value);
      response = await (options.fetch ?? fetch)(url.href, {
        ...init,
        method,
        headers,
        signal: signal ?? null,
        body: body.content,
        duplex: 'half',
        // Under any other settings `fetch` keeps a copy of all that it sends, in case of a redirect.
        redirect: body.large || (init.redirect ?? request?.redirect) === 'error' ? 'error' : 'manual',
        window: null,
      });
      return response;
    } finally {
      await body.release?.(response);
    }
  };
}
