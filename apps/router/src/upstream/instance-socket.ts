import { Socket } from 'node:net';

type Written = (error?: Error | null) => void;

/**
 * An instance may answer and close without reading a large body. The next write then fails, and Node would destroy the
 * socket with that answer unread. So while uploading, the verdict is left to the reading side, which hears of the close too.
 */
export class InstanceSocket extends Socket {
  uploading = false;

  override _write(chunk: unknown, encoding: BufferEncoding, written: Written): void {
    super._write(chunk, encoding, this.uploading ? stallOnError(written) : written);
  }

  override _writev(chunks: { chunk: unknown; encoding: BufferEncoding }[], written: Written): void {
    super._writev?.(chunks, this.uploading ? stallOnError(written) : written);
  }
}

/** A write that never completes holds back the rest of the body. */
function stallOnError(written: Written): Written {
  return (error) => {
    if (!error) written();
  };
}
