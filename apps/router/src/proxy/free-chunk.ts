/**
 * Frees a chunk that has been written and that nothing else refers to. V8 would free it too, but only by collecting the
 * whole heap each time such memory piles up, which under large bodies took two thirds of the router's CPU.
 */
export function freeChunk({ buffer, length }: Buffer): void {
  // A small Buffer may be a slice of memory that others share.
  if (length === buffer.byteLength && buffer instanceof ArrayBuffer) buffer.transfer(0);
}
