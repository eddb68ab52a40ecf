import { hkdfSync } from 'node:crypto';

export const keyFor = (secret: string, use: 'sessions' | 'codes') =>
  Buffer.from(hkdfSync('sha256', secret, '', `isomer console ${use}`, 32));
