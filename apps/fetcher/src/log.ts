export type Log = (level: 'info' | 'warn' | 'error', msg: string, fields?: Record<string, unknown>) => void;

/** The other services' format, without the start-up time of their logger. */
export const logToStandardError: Log = (level, msg, fields) => {
  process.stderr.write(`${JSON.stringify({ level, time: new Date(), service: 'fetcher', ...fields, msg })}\n`);
};
