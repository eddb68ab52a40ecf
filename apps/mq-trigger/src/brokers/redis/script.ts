import { createHash } from 'node:crypto';
import type { Redis } from 'ioredis';
import type { Session } from '../queues/link.ts';
import { type Argument, replyCodeOf, send } from './connect.ts';

export type Script<T> = (session: Session<Redis>, keys: readonly string[], ...args: Argument[]) => Promise<T>;

export function script<T>(lua: string): Script<T> {
  const digest = createHash('sha1').update(lua).digest('hex');
  return (session, keys, ...args) =>
    send<T>(session, ['EVALSHA', digest, keys.length, ...keys, ...args]).catch((error) => {
      if (replyCodeOf(error) !== 'NOSCRIPT') throw error;
      return send<T>(session, ['EVAL', lua, keys.length, ...keys, ...args]);
    });
}
