export interface Asset {
  type: string;
  body: Uint8Array<ArrayBuffer>;
}

/** By the path that each is served at: `/index.html`, and `/assets/…`, whose names hold a hash of their contents. */
export type Assets = ReadonlyMap<string, Asset>;

let loading: Promise<Assets> | undefined;

/** The browser app. Nothing of it is in memory until the first call. */
export function loadAssets(): Promise<Assets> {
  loading ??= import('./files.ts')
    .then(({ readFiles }) => readFiles())
    .catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
  return loading;
}
