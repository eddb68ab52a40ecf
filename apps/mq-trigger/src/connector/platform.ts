import type { ConditionUpdate } from '@isomer/controller';
import { signAsConnector } from '@isomer/protocol/connector';
import { FAILURE_REPLY_BYTES } from '@isomer/router-client';
import { type Clock, describeError, errorCode } from '@isomer/service';
import type { Message, Obstacle } from '../brokers/broker.ts';
import type { Failure } from '../delivery/dead-letters.ts';
import { letterTooLarge, payloadTooLarge } from '../delivery/letter-size.ts';
import type { Binding } from '../triggers/binding.ts';
import {
  type ConnectorConfig,
  DEAD_LETTER_PATH,
  encodeDeadLetter,
  MAX_REPORTED_CHARACTERS,
  REPORT_PATH,
} from './wire.ts';

const DEAD_LETTER_MS = 30_000;
const REPORT_PATIENCE_MS = 3000;

/** A connector's client of mq-trigger. */
export class Platform {
  readonly #config: ConnectorConfig;
  readonly #clock: Clock;

  constructor(config: ConnectorConfig, clock: Clock) {
    this.#config = config;
    this.#clock = clock;
  }

  /** As `DeadLetters.add`. The platform knows the trigger by its key. */
  async add(_binding: Binding, message: Message, failure: Failure): Promise<'published' | Obstacle> {
    const hopeless = payloadTooLarge(message);
    if (hopeless) return hopeless;
    const { body, isTruncated } = failure.reply;
    const start = {
      body: body.subarray(0, FAILURE_REPLY_BYTES),
      isTruncated: isTruncated || body.length > FAILURE_REPLY_BYTES,
    };
    const letter = JSON.stringify(encodeDeadLetter(message, { ...failure, reply: { ...failure.reply, ...start } }));
    // mq-trigger would hang up on it, which says nothing of the cause.
    const tooLarge = letterTooLarge(message, Buffer.byteLength(letter));
    if (tooLarge) return tooLarge;
    const refusal = await this.#post(DEAD_LETTER_PATH, letter, DEAD_LETTER_MS);
    return refusal ? (JSON.parse(refusal) as Obstacle) : 'published';
  }

  async report(from: { pod: string; revision: string }, all: readonly ConditionUpdate[]): Promise<void> {
    const conditions = all.map((each) => ({ ...each, message: each.message?.slice(0, MAX_REPORTED_CHARACTERS) }));
    await this.#post(REPORT_PATH, JSON.stringify({ ...from, conditions }), REPORT_PATIENCE_MS);
  }

  async #post(uri: string, body: string, limitMs: number): Promise<string> {
    const { key, binding, platformUrl } = this.#config;
    const request = { method: 'POST', body };
    const headers = signAsConnector(Buffer.from(key, 'hex'), binding.uid, { ...request, uri, now: this.#clock.now() });
    const signal = AbortSignal.timeout(limitMs);
    const response = await fetch(platformUrl + uri, { ...request, headers, signal }).catch((error) => {
      throw new Error(
        `mq-trigger at ${platformUrl} cannot be reached (${errorCode(error.cause) ?? describeError(error)}).`,
      );
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`mq-trigger at ${platformUrl} answers ${response.status}.`);
    return text;
  }
}
