import type { Content } from './common.ts';

/** `source` is what a build starts from, and `deployment` what runs. */
export type ArchiveKind = 'deployment' | 'source';

/**
 * `GET NS/functions/NAME/code?archive&release`. `archive` is by default what runs, and `release` an alias or a version.
 * Code that cannot be read here gives 422 `NO_CODE`, which says why: an image, or too large an archive.
 */
export interface CodeListing {
  package: string;
  archive: ArchiveKind;
  /** Those that the package has. */
  archives: ArchiveKind[];
  /** Sorted by path, with those under node_modules and the like last. */
  files: { path: string; size: number }[];
  /** Files past the first 2,000. */
  omitted: number;
  /** The file to show first. */
  entry?: string | undefined;
}

/** `GET NS/functions/NAME/code/file?path&archive&release`: the first 512 KiB. A binary file has neither text nor base64. */
export interface CodeFile extends Content {
  path: string;
}
