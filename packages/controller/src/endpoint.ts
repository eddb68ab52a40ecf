import { Agent, type Dispatcher, ProxyAgent } from 'undici';

export interface Credentials {
  headers: Record<string, string>;
  certificate?: { cert: string; key: string } | undefined;
}

/** Where an API server is, and how to prove who we are to it. */
export interface Endpoint {
  server: string;
  tls: { ca?: string | undefined; servername?: string | undefined; rejectUnauthorized?: boolean };
  proxyUrl?: string | undefined;
  /** Asked before every request, because credentials rotate. */
  credentials(): Promise<Credentials>;
  /** Another client's, which that client closes. */
  borrowed?: Connections | undefined;
}

/** Each watch holds one. Further requests wait for a connection, within their deadline. */
const MAX_CONNECTIONS = 128;
const MAX_RESPONSE_BYTES = 256 * 1024 * 1024;

function openPool({ tls, proxyUrl }: Endpoint, certificate: Credentials['certificate']): Dispatcher {
  // Over HTTP/2, giving up on a request would leave its dead connection in use by the others.
  const connect = { ...tls, ...certificate, allowH2: false, keepAliveInitialDelay: 15_000 };
  const options = { connections: MAX_CONNECTIONS, keepAliveTimeout: 20_000, allowH2: false, bodyTimeout: 0 };
  const bounded = { ...options, maxResponseSize: MAX_RESPONSE_BYTES };
  return proxyUrl
    ? new ProxyAgent({ ...bounded, uri: proxyUrl, requestTls: connect })
    : new Agent({ ...bounded, connect });
}

/** Keep-alive connections. Those that present our certificate are never lent to a request that should not. */
export class Connections {
  readonly #endpoint: Endpoint;
  readonly #open = new Set<Dispatcher>();
  #plain: Dispatcher | undefined;
  #certified: { cert: string; pool: Dispatcher } | undefined;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  presenting(certificate: Credentials['certificate']): Dispatcher {
    if (!certificate) {
      this.#plain ??= this.#add(undefined);
      return this.#plain;
    }
    if (this.#certified?.cert !== certificate.cert) {
      if (this.#certified) void this.#retire(this.#certified.pool);
      this.#certified = { cert: certificate.cert, pool: this.#add(certificate) };
    }
    return this.#certified.pool;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open].map((pool) => pool.destroy()));
  }

  #add(certificate: Credentials['certificate']): Dispatcher {
    const pool = openPool(this.#endpoint, certificate);
    this.#open.add(pool);
    return pool;
  }

  async #retire(pool: Dispatcher): Promise<void> {
    await pool.close().catch(() => {});
    this.#open.delete(pool);
  }
}
