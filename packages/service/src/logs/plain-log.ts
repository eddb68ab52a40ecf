import { safeRecord } from './record.ts';
import { secretsIn, spellingsOf } from './redact.ts';

export type PlainLog = (level: 'info' | 'warn' | 'error', msg: string, fields?: Record<string, unknown>) => void;

/** The services' format and redaction without the start-up time of their logger, for the helpers in tenants' pods. */
export function plainLog(
  service: string,
  variables: Parameters<typeof secretsIn>[0],
  output: { write(line: string): unknown },
): PlainLog {
  const known = spellingsOf(secretsIn(variables));
  return (level, msg, fields) => {
    const record = safeRecord({ level, time: new Date().toISOString(), service, ...fields, msg }, known);
    output.write(`${JSON.stringify(record)}\n`);
  };
}
