const LF = 0x0a;
const MAX_LINE_BYTES = 64 * 1024;

/**
 * Follows a protocol of lines and counted blocks as its bytes arrive, and keeps none of the blocks. So a size can be
 * refused before the client library has made room for it. `onLine` throws, or says how many bytes follow the line.
 */
export function followLines(onLine: (line: string) => number): (chunk: Buffer) => void {
  let [line, toSkip] = ['', 0];
  return (chunk) => {
    for (let at = 0; at < chunk.length; ) {
      if (toSkip > 0) {
        const skipped = Math.min(toSkip, chunk.length - at);
        toSkip -= skipped;
        at += skipped;
        continue;
      }
      const end = chunk.indexOf(LF, at);
      line += chunk.toString('latin1', at, end < 0 ? chunk.length : end);
      if (line.length > MAX_LINE_BYTES) throw notOfProtocol();
      if (end < 0) return;
      // The library must not see a line end where we do not, or the other way round.
      if (line === '' || line.indexOf('\r') !== line.length - 1) throw notOfProtocol();
      toSkip = onLine(line.slice(0, -1));
      line = '';
      at = end + 1;
    }
  };
}

export const notOfProtocol = () => new Error('what answers there speaks another protocol, or expects TLS');
