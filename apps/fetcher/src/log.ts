import { plainLog } from '@isomer/service/plain-log';

export type { PlainLog as Log } from '@isomer/service/plain-log';

export const logToStandardError = plainLog('fetcher', process.env, {
  // Node sets the stream up at its first use, which is no work for a pod's start.
  write: (line) => process.stderr.write(line),
});
