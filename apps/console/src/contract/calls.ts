import type { LogEntry } from '@isomer/protocol/executor-api';
import type { Content, Failure } from './common.ts';

/** `POST NS/functions/NAME/test`: a `TestResult`, with 200 whatever the function answers. */
export interface TestCall {
  method: string;
  /** What the function sees, with any query: `/items?page=2`. */
  path?: string | undefined;
  headers?: [name: string, value: string][] | undefined;
  /** Up to 1 MiB. */
  body?: string | undefined;
  /** An alias or a version. */
  release?: string | undefined;
  /** Queue it. The answer is then a 202 with an invocation id. */
  isAsync?: boolean | undefined;
}

export interface TestResult {
  status: number;
  statusText: string;
  headers: [name: string, value: string][];
  /** The first 1 MiB, or what a stream sent in 10 s. */
  body: Content;
  durationMs: number;
  /** For `logs?callId` and `NS/history/ID`. */
  callId?: string | undefined;
  invocationId?: string | undefined;
  /** The platform answered, and not the function. */
  isFromPlatform: boolean;
  /** Why the body is not whole, if it broke off. */
  note?: string | undefined;
}

export type { LogEntry };

/** `GET NS/functions/NAME/logs?tail&callId`: the newest lines, 200 by default and at most 2,000, oldest first. */
export interface LogPage {
  lines: LogEntry[];
}

/**
 * `GET NS/functions/NAME/logs/follow?tail&callId`: `application/x-ndjson`, to be read with `fetch`, one of these a line.
 * It starts with the `tail`. An empty line is a sign of life. The stream ends after 5 minutes, or with a `failure`: ask
 * again, and drop the lines already seen (the same `time` and `sequence`).
 */
export type LogEvent = { line: LogEntry; failure?: undefined } | { line?: undefined; failure: Failure };
