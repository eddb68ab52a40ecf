/** The builder's API for users. Requests carry `USER_TOKEN_HEADER`; errors are JSON `{ code, message }`. */

/** On a cluster, of the Service `buildermgr`. */
export const BUILDER_PORT = 8897;

/** A piece of a log, which need not end with a line. */
export interface BuildOutput {
  /** Names the attempt. */
  build: string;
  text: string;
}

/**
 * `GET`: the log of the build that is under way, from its start, as one `BuildOutput` in JSON per line. The response
 * ends with the build, and an empty line every 15 s shows that it is alive. The answer is 404 `NO_BUILD` if this
 * replica runs none for the Package: a finished build's log is the Package's `status.buildlog`.
 */
export function buildLogPath(namespace: string, name: string): string {
  return `/v1/namespaces/${encodeURIComponent(namespace)}/packages/${encodeURIComponent(name)}/log`;
}
