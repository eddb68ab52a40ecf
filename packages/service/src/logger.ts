import { type DestinationStream, destination, type Logger, pino, stdTimeFunctions } from 'pino';
import { z } from 'zod';

export type { Logger };

export const logSettings = z.object({
  LOG_LEVEL: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['debug', 'info', 'warn', 'error', 'silent']))
    .default('info'),
  LOG_FORMAT: z.enum(['json', 'text']).optional(),
});

export interface LoggerOptions {
  level?: z.output<typeof logSettings>['LOG_LEVEL'];
  /** `text` is for people; it is the default when standard error is a terminal. */
  format?: 'json' | 'text' | undefined;
  output?: DestinationStream;
}

function asText(json: string): string {
  const { time, level, service, msg, ...fields } = JSON.parse(json) as Record<string, unknown>;
  const details = Object.entries(fields).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
  return `${String(time).slice(11, 23)} ${String(level).padEnd(5)} ${service ?? 'isomer'}: ${msg}${details.join('')}\n`;
}

function standardError(): DestinationStream {
  // A closed terminal must not take the service with it.
  return destination({ fd: 2, sync: true }).on('error', () => {});
}

/** One line per event, on standard error. Name the service with `log.child({ service })`. */
export function createLogger(options: LoggerOptions = {}): Logger {
  const { level = 'info', format = process.stderr.isTTY ? 'text' : 'json', output = standardError() } = options;
  return pino(
    { level, base: null, timestamp: stdTimeFunctions.isoTime, formatters: { level: (label) => ({ level: label }) } },
    format === 'json' ? output : { write: (line) => output.write(asText(line)) },
  );
}

export const silentLogger: Logger = pino({ level: 'silent' }, { write() {} });
