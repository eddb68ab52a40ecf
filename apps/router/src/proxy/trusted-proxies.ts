import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { BlockList, isIP, type Socket } from 'node:net';
import { flat } from './flat.ts';

export const PRIVATE_RANGES = ['127.0.0.0/8', '::1/128', '10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7'];

const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** Reads `10.0.0.0/8` or a single address. */
export function parseRange(range: string): { address: string; bits: number } | undefined {
  const [, address = '', prefix] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(range) ?? [];
  const width = isIP(address) === 6 ? 128 : 32;
  const bits = prefix === undefined ? width : Number(prefix);
  return isIP(address) && bits <= width ? { address, bits } : undefined;
}

interface Peer {
  address: string;
  trusted: boolean;
  /** The lines for its last request that came with no forwarding headers, as most of its requests will. */
  direct: { host: string | undefined; lines: string } | undefined;
}

/** Asking a BlockList costs more than the rest of a call's headers, so answers are kept, up to this many. */
const MAX_REMEMBERED = 10_000;
/** Bounds the search for the client in `X-Forwarded-For`. */
const MAX_HOPS = 16;

const withoutMapping = (address: string) => address.replace(/^::ffff:(?=\d+\.)/i, '');
const withoutPort = (hop: string) => hop.replace(/^\[(.*)\](:\d+)?$|^([\d.]+):\d+$/, '$1$3');

/** Decides whose word to take about the client's address, scheme and host. */
export class TrustedProxies {
  readonly #ranges = new BlockList();
  readonly #verdicts = new Map<string, boolean>();
  readonly #peers = new WeakMap<Socket, Peer>();

  constructor(ranges: readonly string[]) {
    for (const { address, bits } of ranges.flatMap((range) => parseRange(range) ?? [])) {
      this.#ranges.addSubnet(address, bits, familyOf(address));
    }
  }

  trusts(socket: Socket): boolean {
    return this.#peerOf(socket).trusted;
  }

  /** The header lines that tell a function where a call came from. */
  forwardingHeaders({ socket, headers }: IncomingMessage, isTrusted = this.trusts(socket)): string {
    const peer = this.#peerOf(socket);
    const { host } = headers;
    const isForwarded =
      headers['x-forwarded-for'] || headers['x-forwarded-proto'] || headers['x-forwarded-host'] || headers.forwarded;
    if (isTrusted && isForwarded) return this.#linesFor(peer, headers);
    if (!peer.direct || peer.direct.host !== host) peer.direct = { host, lines: flat(this.#linesFor(peer, { host })) };
    return peer.direct.lines;
  }

  /** `headers` has only what may be believed. */
  #linesFor({ address }: Peer, headers: IncomingHttpHeaders): string {
    const chain = headers['x-forwarded-for'];
    const client = chain ? this.#clientIn(String(chain), address) : address;
    let lines = `X-Forwarded-For: ${chain ? `${chain}, ${address}` : address}\r\nX-Real-Ip: ${client}\r\n`;
    if (!headers['x-forwarded-proto']) lines += 'X-Forwarded-Proto: http\r\n';
    if (headers.host && !headers.forwarded && !headers['x-forwarded-host']) {
      const quoted = /^[\w.:-]+$/.test(headers.host) ? headers.host : `"${headers.host.replace(/["\\]/g, '\\$&')}"`;
      lines += `Forwarded: host=${quoted};\r\nX-Forwarded-Host: ${headers.host}\r\n`;
    }
    return lines;
  }

  /** The nearest hop that is not a proxy of ours. Whatever stands before it is only that hop's claim. */
  #clientIn(chain: string, peer: string): string {
    let client = peer;
    for (const hop of chain.split(',').slice(-MAX_HOPS).reverse()) {
      const address = withoutMapping(withoutPort(hop.trim()));
      if (!isIP(address)) break;
      client = address;
      if (!this.#isProxy(address)) break;
    }
    return client;
  }

  #peerOf(socket: Socket): Peer {
    let peer = this.#peers.get(socket);
    if (!peer) {
      const address = withoutMapping(socket.remoteAddress ?? '');
      peer = { address, trusted: this.#isProxy(address), direct: undefined };
      this.#peers.set(socket, peer);
    }
    return peer;
  }

  #isProxy(address: string): boolean {
    let verdict = this.#verdicts.get(address);
    if (verdict === undefined) {
      verdict = this.#ranges.check(address, familyOf(address));
      if (this.#verdicts.size >= MAX_REMEMBERED) this.#verdicts.clear();
      this.#verdicts.set(address, verdict);
    }
    return verdict;
  }
}
