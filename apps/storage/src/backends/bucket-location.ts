import { PlatformError } from '@isomer/service';
import type { StorageSettings } from '../settings.ts';

export interface BucketLocation {
  /** Undefined for AWS. */
  endpoint: string | undefined;
  region: string;
  name: string;
  /** Empty, or ends in a slash. */
  prefix: string;
  credentials: { accessKeyId: string; secretAccessKey: string };
}

const AWS_HOST = /^s3([.-][a-z0-9-]+)?\.amazonaws\.com$/;
const REQUIRED = ['STORAGE_S3_BUCKET_NAME', 'STORAGE_S3_ACCESS_KEY_ID', 'STORAGE_S3_SECRET_ACCESS_KEY'] as const;

function invalid(message: string): PlatformError {
  return new PlatformError('INVALID_SETTINGS', message, { hint: 'Correct those environment variables.' });
}

/** As in Fission, an endpoint without a scheme is plain HTTP. AWS is always reached by TLS, in the bucket's region. */
function endpointFrom(text: string | undefined): string | undefined {
  if (!text) return undefined;
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
    throw invalid('STORAGE_S3_ENDPOINT is neither HOST[:PORT] nor an http or https URL.');
  }
  return AWS_HOST.test(url.host) ? undefined : url.origin;
}

export function bucketLocation(settings: StorageSettings): BucketLocation {
  // A key that was put into a Secret with `echo` ends in a newline.
  const [name, accessKeyId, secretAccessKey] = REQUIRED.map((variable) => settings[variable]?.trim());
  if (!name || !accessKeyId || !secretAccessKey) {
    throw invalid(`STORAGE_TYPE=s3 needs ${REQUIRED.filter((variable) => !settings[variable]?.trim()).join(', ')}.`);
  }
  const folders = settings.STORAGE_S3_SUB_DIR.split('/').filter((part) => part && part !== '.');
  return {
    endpoint: endpointFrom(settings.STORAGE_S3_ENDPOINT?.trim()),
    region: settings.STORAGE_S3_REGION,
    name,
    prefix: folders.map((folder) => `${folder}/`).join(''),
    credentials: { accessKeyId, secretAccessKey },
  };
}

/** Whatever the server, Fission's CLI names an upload to S3 by an unsigned AWS URL. This gives the id in one. */
export function idInBucketUrl({ name }: Pick<BucketLocation, 'name'>, url: string): string | undefined {
  const start = `https://${name}.s3.amazonaws.com/`;
  return url.startsWith(start) ? url.slice(start.length) : undefined;
}
