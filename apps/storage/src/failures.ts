import { errorCode, PlatformError } from '@isomer/service';
import type { ContentfulStatusCode } from 'hono/utils/http-status';

const STATUSES: Record<string, ContentfulStatusCode> = {
  BAD_REQUEST: 400,
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  ADDRESS_FORBIDDEN: 403,
  NAMESPACE_NOT_SERVED: 403,
  ARCHIVE_NOT_FOUND: 404,
  ARCHIVE_TOO_LARGE: 413,
  CHECKSUM_MISMATCH: 422,
  IMAGE_UNUSABLE: 422,
  QUOTA_EXCEEDED: 429,
  FETCH_FAILED: 502,
  STORAGE_BUSY: 503,
  STORAGE_FULL: 507,
};

export function badRequest(message: string): PlatformError {
  return new PlatformError('BAD_REQUEST', message);
}

export function tooLarge(maxBytes: number): PlatformError {
  return new PlatformError('ARCHIVE_TOO_LARGE', `The archive is over the limit of ${maxBytes / 2 ** 20} MiB.`, {
    hint: 'Leave out what the function does not need, or raise STORAGE_MAX_ARCHIVE_SIZE_MIB.',
  });
}

export function busy(message: string, cause?: unknown): PlatformError {
  return new PlatformError('STORAGE_BUSY', message, { hint: 'Try again shortly.', cause });
}

export function notServed(namespace: string): PlatformError {
  return new PlatformError('NAMESPACE_NOT_SERVED', `The platform does not serve namespace "${namespace}".`, {
    hint: 'Choose another, or ask an administrator to run "isomer tenant enable" for it.',
  });
}

export function overQuota(namespace: string, quota: number): PlatformError {
  const message = `Namespace "${namespace}" has no room for this archive: its quota storedBytes is ${quota} bytes.`;
  return new PlatformError('QUOTA_EXCEEDED', message, {
    hint: "Delete archives, state or dead letters that you do not need, or have the tenant's quotas.storedBytes raised.",
  });
}

export function isDiskFull(error: unknown): boolean {
  return errorCode(error) === 'ENOSPC' || errorCode(error) === 'EDQUOT';
}

function foreseen(error: unknown): PlatformError {
  if (error instanceof PlatformError && error.code in STATUSES) return error;
  if (isDiskFull(error)) {
    return new PlatformError('STORAGE_FULL', "Storage's disk is full.", {
      hint: 'Free some space, or delete unused Packages.',
    });
  }
  return new PlatformError('STORAGE_FAILED', 'Storage failed.', { hint: 'Its log has the cause.' });
}

/** What a caller is told about anything thrown. */
export function answerFor(error: unknown) {
  const { code, message, hint } = foreseen(error);
  return { status: STATUSES[code] ?? 500, body: { code, message, hint } };
}
