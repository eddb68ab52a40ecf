/** A call's id is a UUID of version 7: it begins with the time at which the call began, which is how history finds it. */
import { randomUUID } from 'node:crypto';

const CALL_ID = /^[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;

let last = { at: -1, prefix: '' };

const BYTES = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, '0'));
const fourDigits = (value: number) => `${BYTES[(value >> 8) & 255]}${BYTES[value & 255]}`;
let era = { number: -1, digits: '' };

/** The first 8 of a time's 12 hex digits. They are slow to print, and last for a minute. */
function leadingDigits(at: number): string {
  const number = Math.floor(at / 2 ** 16);
  if (number !== era.number) era = { number, digits: number.toString(16).padStart(8, '0') };
  return era.digits;
}

/** A time as 12 hex digits, which sort as it does. */
export const timeInHex = (at: number) => leadingDigits(at) + fourDigits(at);

const prefixFor = (at: number) => `${leadingDigits(at)}-${fourDigits(at)}-7`;

/** `at` is in whole milliseconds since the epoch. */
export function mintCallId(at: number): string {
  if (at !== last.at) last = { at, prefix: prefixFor(at) };
  // Node joins a UUID from twenty pieces; this makes it one, before it is copied into headers.
  return (last.prefix + randomUUID().slice(15)).toLowerCase();
}

/** The id of a call that no router saw: the same for the same time and digest, which has 18 hex digits or more. */
export function derivedCallId(at: number, digest: string): string {
  return `${prefixFor(at)}${digest.slice(0, 3)}-8${digest.slice(3, 6)}-${digest.slice(6, 18)}`;
}

/** No id of that time sorts before this one. */
export const lowestCallId = (at: number) => derivedCallId(at, '0'.repeat(18));

export const isCallId = (text: string) => CALL_ID.test(text);

export const startOfCall = (id: string) => Number.parseInt(id.slice(0, 8) + id.slice(9, 13), 16);
