import type { Clock } from '@isomer/service';
import { FISSION_FOLDER_IDS, innerId } from '../ids.ts';
import type { StorageSettings } from '../settings.ts';
import type { Archives, Backend } from './backend.ts';
import { bucketLocation, idInBucketUrl } from './bucket-location.ts';
import { FissionArchives } from './fission-archives.ts';
import { FolderBackend } from './folder-backend.ts';
import { folderBlobs } from './folder-blobs.ts';
import { S3Backend } from './s3-backend.ts';
import type { Scratch } from './scratch.ts';

export interface Store {
  /** Our own archives: the only ones that are written or pruned. */
  backend: Backend;
  /** Ours and Fission's. */
  archives: Archives;
  /** The id of the archive that a Package's URL names, if that URL points into our bucket. */
  idInUrl(url: string): string | undefined;
  close(): void;
}

function both(ours: Archives, fissions: Archives): Archives {
  return {
    find: async (id) => (await ours.find(innerId(id))) ?? fissions.find(id),
    open: async (id) => (await ours.open(innerId(id))) ?? fissions.open(id),
    list: async (owner) => (await Promise.all([ours.list(owner), fissions.list(owner)])).flat(),
    remove: async (id) => (await ours.remove(innerId(id))) || fissions.remove(id),
  };
}

async function openFolder(settings: StorageSettings, scratch: Scratch, clock: Clock): Promise<Store> {
  const backend = await FolderBackend.open(settings.STORAGE_DIRECTORY, scratch, clock);
  const fissions = new FissionArchives(folderBlobs(settings.STORAGE_FISSION_DIRECTORY), FISSION_FOLDER_IDS);
  return { backend, archives: both(backend, fissions), idInUrl: () => undefined, close() {} };
}

async function openBucket(settings: StorageSettings, scratch: Scratch): Promise<Store> {
  const location = bucketLocation(settings);
  // The SDK is slow to load, and most installations never need it.
  const { Bucket } = await import('./bucket.ts');
  const bucket = await Bucket.open(location);
  const backend = new S3Backend(bucket, scratch);
  return {
    backend,
    archives: both(backend, new FissionArchives(bucket, location.prefix)),
    idInUrl: (url) => idInBucketUrl(location, url),
    close: () => bucket.close(),
  };
}

export function openStore(settings: StorageSettings, scratch: Scratch, clock: Clock): Promise<Store> {
  return settings.STORAGE_TYPE === 's3' ? openBucket(settings, scratch) : openFolder(settings, scratch, clock);
}
