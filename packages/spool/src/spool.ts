import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { isCallId } from '@isomer/protocol/call-id';
import {
  BATCHES_PATH,
  BILLING_SERVICE,
  type CallLogs,
  type CallRecord,
  type CallSource,
  HAND_OVER_PATH,
  type WarmRecord,
} from '@isomer/protocol/usage';
import { decodeBatch } from '@isomer/protocol/usage-batch';
import { describeError, PlatformError } from '@isomer/service';
import { Backlog } from './backlog.ts';
import { type Spool, type SpoolOptions, spoolSettings } from './contract.ts';
import type { CourierOptions } from './courier.ts';
import { Folder } from './folder.ts';
import { type Frame, frameOf, isFramed, readFrames } from './frames.ts';
import { HandOver } from './hand-over.ts';
import { newCounts, reportSpool } from './metrics.ts';
import { OpenBatch } from './open-batch.ts';
import { Receiver } from './receiver.ts';
import { Shipper } from './shipper.ts';

/** With the time that one write takes, the most that a killed process loses. */
export const SEAL_MS = 1000;
/** How soon it finds what another process, which shared the folder, left behind. */
export const SCAN_MS = 30_000;
const SHIP_TIMEOUT_MS = 15_000;
const HAND_OVER_TIMEOUT_MS = 5000;
/** With nobody to hand over to, a closing spool gives up after this many failures, or this long without progress. */
const CLOSING_FAILURES = 3;
export const CLOSING_SILENCE_MS = 3000;
const LAST_WRITE_MS = 2000;

interface Parts extends CourierOptions {
  folder: Folder;
  routers: Receiver | undefined;
  drainMs: number;
}

function framesIn(body: Buffer, now: number): Frame[] {
  if (!isFramed(body)) {
    decodeBatch(body);
    return [frameOf(body, now)];
  }
  // These are not decoded: they may come from a newer release, and billing is their judge.
  const { frames, isDamaged } = readFrames(body);
  if (isDamaged) throw new PlatformError('MALFORMED_BATCH', 'That is not a bundle of usage: a checksum is wrong.');
  return frames;
}

class DiskSpool implements Spool {
  readonly #id = randomUUID();
  readonly #parts: Parts;
  readonly #shipper: Shipper;
  readonly #adoptions = new Set<Promise<void>>();
  #handOver: HandOver | undefined;
  #open: OpenBatch | undefined;
  #sequence = 0;
  #cancelSeal = () => {};
  #cancelScan = () => {};
  #isDropping = false;
  #isLeaving = false;
  #isClosed = false;
  #closing: Promise<void> | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#shipper = new Shipper(parts);
    this.#scanLater();
  }

  get isFull(): boolean {
    return this.#parts.backlog.isFull;
  }

  call(source: CallSource, record: CallRecord): void {
    const batch = this.#open ?? this.#begin();
    batch.call(source, record);
    if (batch.isLarge || this.#isClosed) this.#seal();
  }

  warm(record: WarmRecord): void {
    const batch = this.#open ?? this.#begin();
    batch.warm(record);
    if (batch.isLarge || this.#isClosed) this.#seal();
  }

  logs(logs: CallLogs): void {
    if (this.isFull || this.#isClosed || !isCallId(logs.callId)) return void this.#parts.counts.dropped.logs++;
    const batch = this.#open ?? this.#begin();
    batch.logs(logs);
    if (batch.isLarge) this.#seal();
  }

  async adopt(body: Buffer): Promise<void> {
    const { backlog, clock } = this.#parts;
    if (this.#isLeaving) throw new PlatformError('SPOOL_LEAVING', 'This router is stopping too.');
    if (this.isFull) throw new PlatformError('SPOOL_FULL', "This router's spool is full.");
    const adoption = backlog.adopt(framesIn(body, clock.now()));
    this.#adoptions.add(adoption);
    try {
      await adoption;
    } catch (cause) {
      throw new PlatformError('SPOOL_FULL', `This router's disk refuses usage: ${describeError(cause)}.`, { cause });
    } finally {
      this.#adoptions.delete(adoption);
      backlog.changed.ring();
    }
  }

  leave(): void {
    if (this.#isLeaving) return;
    this.#isLeaving = true;
    this.#cancelScan();
    this.#shipper.hurry();
    const { routers: receiver } = this.#parts;
    if (receiver) this.#handOver = new HandOver({ ...this.#parts, receiver }, () => this.#shipper.failures > 0);
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  #begin(): OpenBatch {
    this.#cancelSeal = this.#parts.clock.after(SEAL_MS, () => this.#seal());
    this.#open = new OpenBatch();
    return this.#open;
  }

  #seal(): void {
    const { backlog, counts, clock, log } = this.#parts;
    const batch = this.#open;
    if (!batch) return;
    this.#open = undefined;
    this.#cancelSeal();
    if (this.isFull) counts.dropped.logs += batch.dropLogs();
    // A dropped batch uses up its number, so that billing reports the gap.
    const sequence = ++this.#sequence;
    const isKept = !this.#isClosed && backlog.add(frameOf(batch.encode(this.#id, sequence), Math.floor(clock.now())));
    if (!isKept) {
      for (const kind of ['call', 'warm', 'logs'] as const) counts.dropped[kind] += batch.counts[kind];
      const why = this.#isClosed ? 'has closed' : 'is full, and so is its room in memory';
      if (!this.#isDropping) log.error(`usage is being lost: the spool ${why}`);
    }
    this.#isDropping = !isKept;
  }

  #scanLater(): void {
    const { backlog, clock, log } = this.#parts;
    this.#cancelScan = clock.after(SCAN_MS, async () => {
      await backlog.scan().catch((error) => log.warn(`cannot list the spool: ${describeError(error)}`));
      if (!this.#isLeaving) this.#scanLater();
    });
  }

  async #close(): Promise<void> {
    const { backlog, folder, clock, log } = this.#parts;
    this.leave();
    await this.#drain();
    this.#seal();
    this.#isClosed = true;
    const stopped = Promise.all([this.#shipper.stop(), this.#handOver?.stop(), backlog.stop()]);
    // A disk that hangs must not keep the process from ending.
    const limit = Promise.withResolvers<void>();
    await Promise.race([stopped, limit.promise]).finally(clock.after(LAST_WRITE_MS, limit.resolve));
    const { batches, heldBatches: lost } = backlog;
    if (lost > 0) log.error({ batches: lost }, 'usage is lost: neither the disk nor any service took it');
    if (batches > lost) log.warn({ batches: batches - lost, folder: folder.path }, 'usage stays for the next start');
  }

  async #drain(): Promise<void> {
    const { backlog, clock, counts, drainMs } = this.#parts;
    const deadline = clock.now() + drainMs;
    let progress = { shipped: counts.shipped.billing, at: clock.now(), failures: this.#shipper.failures };
    for (;;) {
      this.#seal();
      if (backlog.batches === 0 && this.#adoptions.size === 0) return;
      const { billing: shipped } = counts.shipped;
      if (shipped > progress.shipped) progress = { shipped, at: clock.now(), failures: 0 };
      const until = this.#handOver ? deadline : Math.min(deadline, progress.at + CLOSING_SILENCE_MS);
      if (clock.now() >= until) return;
      if (!this.#handOver) {
        if (this.#shipper.failures - progress.failures >= CLOSING_FAILURES) return;
        this.#shipper.hurry();
      }
      await backlog.changed.heard(until - clock.now());
    }
  }
}

/** Undefined without BILLING_URL. */
export async function openSpool(options: SpoolOptions): Promise<Spool | undefined> {
  const { name, masters, clock, registry } = options;
  const settings = spoolSettings.parse(options.settings);
  const { BILLING_URL: billingUrl, SPOOL_HAND_OVER_URL: routersUrl } = settings;
  if (!billingUrl) return undefined;
  const receiver = new Receiver({
    setting: 'BILLING_URL',
    url: billingUrl,
    path: BATCHES_PATH,
    service: BILLING_SERVICE,
    keepAlive: true,
    timeoutMs: SHIP_TIMEOUT_MS,
    masters,
    clock,
  });
  const routers = routersUrl
    ? new Receiver({
        setting: 'SPOOL_HAND_OVER_URL',
        url: routersUrl,
        path: HAND_OVER_PATH,
        service: 'router-internal',
        keepAlive: false,
        timeoutMs: HAND_OVER_TIMEOUT_MS,
        masters,
        clock,
      })
    : undefined;
  const log = options.log.child({ spool: name });
  const folder = new Folder(join(settings.SPOOL_DIRECTORY, name));
  const { hasRoom } = await folder.prepare();
  if (!hasRoom) log.error({ folder: folder.path }, 'the disk is full, so the spool is too');
  const counts = newCounts();
  const backlog = new Backlog({ folder, maxBytes: settings.SPOOL_MAX_BYTES, hasRoom, counts, clock, log });
  // On a full disk the folder may not exist.
  await backlog.scan().catch((error) => log.warn(`cannot list the spool: ${describeError(error)}`));
  reportSpool(registry, name, backlog, counts);
  const drainMs = settings.SPOOL_DRAIN_SECONDS * 1000;
  return new DiskSpool({ backlog, folder, receiver, routers, counts, drainMs, clock, log });
}
