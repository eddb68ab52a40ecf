import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { eventually } from '@isomer/service/testing';
import type { Platform } from '../support/platform.ts';
import { REPLY } from './baselines.ts';

/** On a new connection, as a first call comes. Resolves to whether the reply was right. */
export function callOnce(url: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    get(url, { agent: false }, (response) => resolve(text(response).then((body) => body === REPLY))).on(
      'error',
      reject,
    );
  });
}

/** Waits until nothing is starting in the background. */
export async function poolIsFull(platform: Platform, namespace?: string): Promise<void> {
  await eventually(async () => {
    const spares = (await platform.instances(namespace)).filter(({ state }) => state === 'spare');
    if (spares.length < 3) throw new Error('The pool has not filled.');
  });
  await delay(100);
}
