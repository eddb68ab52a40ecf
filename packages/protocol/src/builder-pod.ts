/**
 * Between the builder service and the two containers of a builder pod, which serves one build. Every request but the
 * probes is signed with its container's key. The pod has no key for storage: source and result pass through the service.
 */
export const BUILDER_CONTAINER = 'builder';
/** Of Fission's `/builder`, and of ours. */
export const BUILD_PORT = 8001;
/** Where both containers mount the volume for source and result. */
export const PACKAGES_FOLDER = '/packages';

/** On a builder's Deployment, Service and pods: the Deployment's name. No tenant can put it on a pod. */
export const BUILDER_LABEL = 'isomer.dev/builder';

/** The Secret in each namespace that has builders. It holds their keys, in hex, which open nothing else. */
export const BUILDER_KEYS_SECRET = 'fission-internal-auth-builder';
/** Each container's key: its variable, and its name in that Secret. */
export const BUILDER_KEYS = {
  builder: { variable: 'FISSION_BUILDER_KEY', key: 'builderKey' },
  fetcher: { variable: 'FISSION_FETCHER_KEY', key: 'fetcherKey' },
} as const;

/** The source's name in `PACKAGES_FOLDER`. */
export const SOURCE_NAME = 'source';
/**
 * Beside it, a script that runs its arguments with standard error joined to standard output. Fission's `/builder` reads
 * the first only once the second has ended, so a command would hang as soon as it had filled that pipe.
 */
export const JOIN_OUTPUT_NAME = 'join-output';

/** `PUT` the archive to the fetcher: 204, or 422 `FetcherFailure`. A zip is unpacked, and its file `?program=` made executable. */
export const SOURCE_PATH = '/v1/source';
/** `POST` a `ResultRequest` to the fetcher: 200 with the file, or a zip of the folder, or 422 `FetcherFailure`. */
export const RESULT_PATH = '/v1/result';

export interface ResultRequest {
  /** As the builder named it. */
  artifactFilename: string;
  maxBytes: number;
}

/** Fission's contract: `POST /` to the builder. It answers 200, 400 for a bad request, or 500 if the command failed. */
export interface BuildRequest {
  srcPkgFilename: string;
  /** Split on whitespace, and run without a shell. */
  command: string;
}

export interface BuildReply {
  artifactFilename: string;
  buildLogs: string;
}

/** The builder prints the command's output between these two lines. */
export const OUTPUT_START = '========= START =========';
export const OUTPUT_END = '========= END ===========';
