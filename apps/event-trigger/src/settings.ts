import { Zone } from '@isomer/cron';
import { namespaceSettings } from '@isomer/protocol/tenancy';
import { setting } from '@isomer/service';
import { z } from 'zod';

const DAY_SECONDS = 86_400;

function isZone(name: string): boolean {
  try {
    return Boolean(Zone.named(name));
  } catch {
    return false;
  }
}

export const eventTriggerSettings = z.object({
  ROUTER_INTERNAL_URL: setting.httpUrl('http://router-internal:8889'),
  ...namespaceSettings.shape,
  EVENT_DRAIN_SECONDS: setting.integer(20, 0, DAY_SECONDS),
  EVENT_LEASE_SECONDS: setting.integer(15, 1, 3600),
  EVENT_TIME_ZONE: setting.text('UTC').refine(isZone, 'expected an IANA time zone, such as Europe/Berlin'),
  EVENT_MAX_TIMERS: setting.integer(1000, 0),
  EVENT_MAX_WATCHES: setting.integer(20, 0),
  EVENT_DEAD_LETTER_SECONDS: setting.integer(14 * DAY_SECONDS, 1, 3650 * DAY_SECONDS),
});

export type EventTriggerSettings = z.output<typeof eventTriggerSettings>;
