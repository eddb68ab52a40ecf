import type { IncomingHttpHeaders } from 'node:http';
import { TRIGGER_HEADER } from '@isomer/protocol/usage';
import type { Origin } from './usage.ts';

export const ORIGINS = {
  /** A function's own URL on the public listener. */
  functionUrl: { trigger: 'http', triggerName: '' },
  internal: { trigger: 'internal', triggerName: '' },
  async: { trigger: 'async', triggerName: '' },
} satisfies Record<string, Origin>;

const KIND_AND_NAME = /^([a-z][a-z-]{0,31})(?:\/([\w.-]{1,253}))?$/;

/** What a service says has made it call. Only for a request whose signature has been checked. */
export function declaredOrigin(headers: IncomingHttpHeaders): Origin {
  const [, trigger, triggerName = ''] = KIND_AND_NAME.exec(String(headers[TRIGGER_HEADER] ?? '')) ?? [];
  return trigger ? { trigger, triggerName } : ORIGINS.internal;
}
