export { browse, type OpenArchive } from './browse.ts';
export { isZip, sha256File } from './inspect.ts';
export { DEFAULT_LIMITS, type Limits } from './limits.ts';
export { packDirectory, packFiles } from './pack.ts';
export { peek, unpack } from './unpack.ts';
export type { Include, PackOptions, Source } from './walk.ts';
