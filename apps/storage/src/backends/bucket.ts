import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import {
  type BucketLocationConstraint,
  CreateBucketCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  HeadBucketCommand,
  HeadObjectCommand,
  type HeadObjectOutput,
  PutObjectCommand,
  paginateListObjectsV2,
  S3Client,
} from '@aws-sdk/client-s3';
import { describeError, PlatformError } from '@isomer/service';
import type { Blob, Blobs } from './backend.ts';
import type { BucketLocation } from './bucket-location.ts';

export interface BucketObject extends Blob {
  metadata: Record<string, string>;
}

export interface FileToPut {
  path: string;
  size: number;
  md5: string;
}

const PUT_ATTEMPTS = 3;
const PUT_BACKOFF_MS = 200;
const AGENT = { keepAlive: true, maxSockets: 512 };

const statusOf = (error: unknown) => (error as { $metadata?: { httpStatusCode?: number } }).$metadata?.httpStatusCode;

async function unlessMissing<T>(request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (statusOf(error) === 404) return undefined;
    throw error;
  }
}

function describe(key: string, { ContentLength = 0, LastModified, Metadata = {} }: HeadObjectOutput): BucketObject {
  return { key, size: ContentLength, storedAt: LastModified?.getTime() ?? 0, metadata: Metadata };
}

/** The objects under one prefix of an S3 bucket. */
export class Bucket implements Blobs {
  readonly #client: S3Client;
  readonly #location: BucketLocation;

  private constructor(location: BucketLocation) {
    const { endpoint, region, credentials } = location;
    this.#location = location;
    this.#client = new S3Client({
      ...(endpoint && { endpoint, forcePathStyle: true }),
      region,
      credentials: { ...credentials },
      defaultsMode: 'standard',
      // Callers log failures; left alone, the SDK prints some to the console.
      logger: { debug() {}, info() {}, warn() {}, error() {} },
      // Many S3 servers know none of the newer checksums. Writes carry Content-MD5; readers check the SHA-256.
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
      requestHandler: { connectionTimeout: 10_000, socketTimeout: 60_000, httpAgent: AGENT, httpsAgent: AGENT },
    });
  }

  /** Creates the bucket if there is none. */
  static async open(location: BucketLocation): Promise<Bucket> {
    const bucket = new Bucket(location);
    try {
      await bucket.#ensureExists();
      return bucket;
    } catch (cause) {
      bucket.close();
      const status = statusOf(cause);
      const where = `bucket "${location.name}" at ${location.endpoint ?? `AWS ${location.region}`}`;
      const hint =
        status === 403
          ? 'Check STORAGE_S3_ACCESS_KEY_ID and STORAGE_S3_SECRET_ACCESS_KEY, and that they may list the bucket.'
          : 'Check STORAGE_S3_ENDPOINT, STORAGE_S3_REGION and STORAGE_S3_BUCKET_NAME.';
      const reason = status ? `it answered ${status}` : describeError(cause);
      throw new PlatformError('STORAGE_UNUSABLE', `Cannot use ${where} (${reason}).`, { hint, cause });
    }
  }

  async head(key: string): Promise<BucketObject | undefined> {
    const found = await unlessMissing(this.#client.send(new HeadObjectCommand(this.#at(key))));
    return found && describe(key, found);
  }

  async read(key: string): Promise<(BucketObject & { content: Readable }) | undefined> {
    const found = await unlessMissing(this.#client.send(new GetObjectCommand(this.#at(key))));
    return found && { ...describe(key, found), content: found.Body as Readable };
  }

  async list(prefix: string): Promise<Blob[]> {
    const { Bucket, Key: Prefix } = this.#at(prefix);
    const blobs: Blob[] = [];
    for await (const page of paginateListObjectsV2({ client: this.#client }, { Bucket, Prefix })) {
      for (const { Key = '', Size = 0, LastModified } of page.Contents ?? []) {
        blobs.push({
          key: Key.slice(this.#location.prefix.length),
          size: Size,
          storedAt: LastModified?.getTime() ?? 0,
        });
      }
    }
    return blobs;
  }

  async remove(key: string): Promise<void> {
    await unlessMissing(this.#client.send(new DeleteObjectCommand(this.#at(key))));
  }

  /** Writes an object that is nothing but its metadata. */
  async note(key: string, Metadata: Record<string, string>): Promise<void> {
    await this.#client.send(new PutObjectCommand({ ...this.#at(key), Metadata, ContentLength: 0 }));
  }

  /** Leaves a key that is taken as it is. It is one request, so a crash leaves no parts behind. */
  async create(key: string, file: FileToPut, Metadata: Record<string, string>): Promise<void> {
    const request = { ...this.#at(key), Metadata, ContentLength: file.size, ContentMD5: file.md5, IfNoneMatch: '*' };
    // The SDK cannot send a stream twice, so it leaves the retries to us.
    for (let attempt = 1; ; attempt++) {
      const Body = createReadStream(file.path).on('error', () => {});
      try {
        await this.#client.send(new PutObjectCommand({ ...request, Body }));
        return;
      } catch (error) {
        const status = statusOf(error) ?? 500;
        if (status === 412) return;
        // 409 is for a rival write that is still going on.
        if (attempt === PUT_ATTEMPTS || (status < 500 && status !== 409 && status !== 429)) throw error;
      } finally {
        Body.destroy();
      }
      await delay(PUT_BACKOFF_MS * attempt);
    }
  }

  close(): void {
    this.#client.destroy();
  }

  #at(key: string) {
    return { Bucket: this.#location.name, Key: this.#location.prefix + key };
  }

  async #ensureExists(): Promise<void> {
    const { name: Bucket, region } = this.#location;
    const exists = () => unlessMissing(this.#client.send(new HeadBucketCommand({ Bucket })));
    if (await exists()) return;
    // AWS refuses to be told its default region.
    const placement = region !== 'us-east-1' && {
      CreateBucketConfiguration: { LocationConstraint: region as BucketLocationConstraint },
    };
    await this.#client.send(new CreateBucketCommand({ Bucket, ...placement })).catch(async (error: unknown) => {
      if (!(await exists())) throw error;
    });
  }
}
