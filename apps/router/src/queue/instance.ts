import { crc32 } from 'node:zlib';
import type { InstanceAddress } from '@isomer/protocol/link';
import { flat } from '../proxy/flat.ts';
import { ConnectionPool, type TrunkUse } from '../upstream/connection-pool.ts';

/** What this router knows of one instance of a function. */
export class Instance {
  readonly address: InstanceAddress;
  readonly hostHeader: string;
  /** Its lot in sticky routing, on which all routers agree. */
  readonly lot: number;
  readonly connections: ConnectionPool;
  /** By `performance.now()`. A call that arrived before then is a cold one. */
  readonly knownSince = performance.now();
  /** Calls from this router. */
  running = 0;
  /** Had a call since the last load report. */
  used = false;
  /** Takes no calls for now, and why. */
  paused: 'busy' | 'doubted' | undefined;
  /** Calls in a row that it did not take. */
  misses = 0;
  /** It has turned a call away as busy, so our calls may reach it while another router's fill it. */
  isContended = false;
  /** Has had its one call. */
  spent = false;
  /** The executor waits to hear that this router has let go of it. */
  awaitsRelease = false;
  cancelPause: (() => void) | undefined;

  constructor(address: InstanceAddress, trunkUse: TrunkUse = 'busy') {
    const { host, port } = address;
    this.address = address;
    this.hostHeader = flat(`Host: ${host.includes(':') ? `[${host}]` : host}:${port}\r\n`);
    this.lot = crc32(address.id);
    this.connections = new ConnectionPool(host, port, this.hostHeader, trunkUse);
  }

  get hasFreeSlot(): boolean {
    return this.running < this.address.slots && this.paused === undefined && !this.spent;
  }
}

/** The least loaded instance with a free slot. Ties go to the first, so that surplus instances fall idle. */
export function leastLoaded(instances: readonly Instance[]): Instance | undefined {
  let best: Instance | undefined;
  for (const instance of instances) {
    if (!instance.hasFreeSlot || (best && best.running <= instance.running)) continue;
    if (instance.running === 0) return instance;
    best = instance;
  }
  return best;
}
