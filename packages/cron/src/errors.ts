import { PlatformError } from '@isomer/service/errors';

export const invalidCron = (message: string, hint?: string) => new PlatformError('INVALID_CRON', message, { hint });
