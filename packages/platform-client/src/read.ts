import { PlatformError } from '@isomer/service/errors';

export async function readAtMost(source: AsyncIterable<Buffer>, maxBytes: number, name: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    if (size > maxBytes) {
      throw new PlatformError('TOO_LARGE', `${name} is larger than the limit of ${maxBytes / 1024} KiB.`, {
        hint: 'Check that it is the input that you meant.',
      });
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
