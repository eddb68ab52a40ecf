/** Without a copy. */
export const bufferOf = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export const latin1 = (bytes: Uint8Array) => bufferOf(bytes).toString('latin1');
export const base64 = (bytes: Uint8Array) => bufferOf(bytes).toString('base64');
