import { format as formatted } from 'node:util';
import { isNativeError } from 'node:util/types';
import { type DestinationStream, destination, type Logger, pino, stdTimeFunctions } from 'pino';
import { z } from 'zod';
import { describeError, PlatformError } from '../errors.ts';
import type { Variables } from '../settings.ts';
import { errorFacts, type LogRecord, safeRecord } from './record.ts';
import { secretsIn, spellingsOf } from './redact.ts';
import { currentRequestIds } from './request-scope.ts';
import { asText } from './text.ts';

export type { Logger };

export const logSettings = z.object({
  LOG_LEVEL: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['debug', 'info', 'warn', 'error', 'silent']))
    .default('info'),
  LOG_FORMAT: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['json', 'text']))
    .optional(),
});

export interface LoggerOptions {
  level?: z.output<typeof logSettings>['LOG_LEVEL'];
  /** `text` is for people; it is the default on a terminal. */
  format?: 'json' | 'text' | undefined;
  /** The process's environment. The secrets in it are masked wherever they turn up. */
  variables?: Variables;
  output?: DestinationStream & { isTTY?: boolean };
}

/** What a logger shares with its children, which inherit it. */
interface Shared {
  secrets: Set<string>;
  taps: Set<(record: LogRecord) => void>;
}

const SHARED = Symbol('shared');
const sharedOf = (log: Logger): Shared | undefined => Reflect.get(log, SHARED);

function standardError(): NonNullable<LoggerOptions['output']> {
  // A closed terminal must not take the service with it.
  const stream = destination({ fd: 2, sync: true }).on('error', () => {});
  return { isTTY: process.stderr.isTTY, write: (line) => stream.write(line) };
}

function loggable(name: string, value: unknown): unknown {
  if (name === 'err' || isNativeError(value)) return errorFacts(value);
  return ArrayBuffer.isView(value) ? `(${value.byteLength} bytes)` : value;
}

/** One line per event, on standard error, bounded and without secrets. Name the service with `log.child({ service })`. */
export function createLogger(options: LoggerOptions = {}): Logger {
  const { level = 'info', variables = {}, output = standardError(), format = output.isTTY ? 'text' : 'json' } = options;
  const hasColour = Boolean(output.isTTY) && !variables.NO_COLOR && variables.TERM !== 'dumb';
  const shared: Shared = { secrets: new Set(spellingsOf(secretsIn(variables))), taps: new Set() };
  // Pino's own redaction goes by path. Its finished line has all: the message, the fields, and those of parents.
  const write = (line: string) => {
    const record = safeRecord(JSON.parse(line), shared.secrets);
    output.write(format === 'json' ? `${JSON.stringify(record)}\n` : asText(record, hasColour));
    for (const tap of shared.taps) tap(record);
  };
  const log = pino(
    {
      level,
      base: null,
      timestamp: stdTimeFunctions.isoTime,
      mixin: () => ({ ...currentRequestIds() }),
      serializers: { err: (facts) => facts },
      formatters: {
        level: (label) => ({ level: label }),
        log: (fields) => Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, loggable(key, value)])),
      },
    },
    { write },
  );
  return Object.assign(log, { [SHARED]: shared });
}

/** Masks, from now on, secrets that the process made or read from a file. They are kept for as long as it runs. */
export function keepSecret(log: Logger, ...values: string[]): void {
  for (const spelling of spellingsOf(values)) sharedOf(log)?.secrets.add(spelling);
}

/** Shows `tap` every line of the logger's whole family, after redaction. It must neither throw nor log. */
export function tapLog(log: Logger, tap: (record: LogRecord) => void): Disposable {
  sharedOf(log)?.taps.add(tap);
  return { [Symbol.dispose]: () => void sharedOf(log)?.taps.delete(tap) };
}

/** Why the process ends, which is said at every level. A failure that we foresaw needs no stack. */
export function logFatal(log: Logger, error: unknown): void {
  const facts = error instanceof PlatformError ? { code: error.code } : { err: error };
  log.child({}, { level: 'error' }).error(facts, describeError(error));
}

const CONSOLE_LEVELS = [
  ['log', 'debug'],
  ['info', 'debug'],
  ['warn', 'warn'],
  ['error', 'error'],
] as const;

/** Node and libraries would print these as they are: on several lines, and with every property of an error. */
export function logProcessTrouble(log: Logger): void {
  for (const [method, level] of CONSOLE_LEVELS) {
    console[method] = (...given: unknown[]) => {
      const err = given.find(isNativeError);
      log[level](err ? { err } : {}, formatted(...given.map((each) => (isNativeError(each) ? each.message : each))));
    };
  }
  process.removeAllListeners('warning').on('warning', (warning) => {
    log[warning.name === 'ExperimentalWarning' ? 'debug' : 'warn']({ warning: warning.name }, warning.message);
  });
  process.on('uncaughtException', (err) => {
    logFatal(log, err);
    process.exit(1);
  });
}

export const silentLogger: Logger = pino({ level: 'silent' }, { write() {} });
