/**
 * A spool's files and the bodies of its hand-overs are frames, one after another, each with one batch. So files are
 * bundled by joining them. The next release reads what this one leaves, so the layout can never change.
 */
import { crc32 } from 'node:zlib';

/** Read as a plain batch's first field, it would be a header of over a gigabyte. */
const MARK = Buffer.from('ISB1');
/** Where each field begins. The checksum covers all that follows it. */
const AT = { checksum: 4, length: 8, sealedAt: 12, batch: 18 };
const TIME_BYTES = 6;

export interface Frame {
  sealedAt: number;
  batch: Buffer;
  /** The whole frame. */
  bytes: Buffer;
}

export function frameOf(batch: Buffer, sealedAt: number): Frame {
  const bytes = Buffer.concat([MARK, Buffer.alloc(AT.batch - MARK.length), batch]);
  bytes.writeUInt32BE(batch.length, AT.length);
  bytes.writeUIntBE(sealedAt, AT.sealedAt, TIME_BYTES);
  bytes.writeUInt32BE(crc32(bytes.subarray(AT.length)), AT.checksum);
  return { sealedAt, batch: bytes.subarray(AT.batch), bytes };
}

export const isFramed = (content: Buffer) => content.subarray(0, MARK.length).equals(MARK);

function frameAt(content: Buffer, start: number): Frame | undefined {
  if (start + AT.batch > content.length) return undefined;
  const end = start + AT.batch + content.readUInt32BE(start + AT.length);
  if (end > content.length) return undefined;
  const bytes = content.subarray(start, end);
  if (bytes.readUInt32BE(AT.checksum) !== crc32(bytes.subarray(AT.length))) return undefined;
  return { sealedAt: bytes.readUIntBE(AT.sealedAt, TIME_BYTES), batch: bytes.subarray(AT.batch), bytes };
}

/** The frames that are whole, also those that follow damage. */
export function readFrames(content: Buffer): { frames: Frame[]; isDamaged: boolean } {
  const frames: Frame[] = [];
  let understood = 0;
  for (let start = content.indexOf(MARK); start >= 0; ) {
    const frame = frameAt(content, start);
    if (frame) frames.push(frame);
    understood += frame?.bytes.length ?? 0;
    start = content.indexOf(MARK, start + (frame?.bytes.length ?? 1));
  }
  return { frames, isDamaged: frames.length === 0 || understood < content.length };
}
