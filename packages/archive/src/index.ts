export { browse, type OpenArchive, peek } from './browse.ts';
export { isZip, sha256File } from './inspect.ts';
export { DEFAULT_LIMITS, type Limits, MAX_PATH_BYTES } from './limits.ts';
export { packDirectory, packFiles } from './pack.ts';
export { unpack } from './unpack.ts';
export type { Include, PackOptions, Source } from './walk.ts';
export { type ZipEntry, zipOf } from './zip.ts';
