/** The executor's API for users. Requests carry `USER_TOKEN_HEADER`; errors are JSON `{ code, message }`. */

export interface LogEntry {
  /** Rises with every line that the executor stores. */
  sequence: number;
  /** RFC 3339. */
  time: string;
  instance: string;
  stream: 'stdout' | 'stderr' | 'platform';
  callId?: string;
  /** The caller's X-Fission-Request-Id, if it sent one. */
  requestId?: string;
  traceId?: string;
  /** The FunctionVersion that the instance runs. Absent for the live Function. */
  version?: string;
  text: string;
}

export interface LogQuery {
  /** Only the newest so many of the stored lines. */
  tail?: number;
  /** Keep the response open and send lines as they come. An empty line every 15 s shows that it is alive. */
  follow?: boolean;
  callId?: string;
  /** A call's id, or its caller's X-Fission-Request-Id. */
  requestId?: string;
  traceId?: string;
  instance?: string;
  /** Only the lines of this FunctionVersion. */
  version?: string;
}

export function matchesQuery(entry: LogEntry, { callId, requestId, traceId, instance, version }: LogQuery): boolean {
  return (
    (!callId || entry.callId === callId) &&
    (!requestId || entry.requestId === requestId || entry.callId === requestId) &&
    (!traceId || entry.traceId === traceId) &&
    (!instance || entry.instance === instance) &&
    (!version || entry.version === version)
  );
}

/** `GET`: one `LogEntry` as JSON per line, oldest first. */
export function logsPath(namespace: string, name: string, query: LogQuery = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  const search = new URLSearchParams(given.map(([key, value]): [string, string] => [key, String(value)]));
  return `/v1/namespaces/${encodeURIComponent(namespace)}/functions/${encodeURIComponent(name)}/logs?${search}`;
}

export interface InstanceSummary {
  name: string;
  state: 'spare' | 'starting' | 'serving' | 'draining';
  /** Empty for a container function. */
  environment: string;
  /** Absent for a spare. */
  function?: string;
  /** The FunctionVersion that it runs. Absent for the live Function. */
  version?: string;
  executorType: 'poolmgr' | 'newdeploy' | 'container';
  address?: string;
  /** Present when the instance is a process on the executor's machine. */
  pid?: number;
  memoryLimitBytes?: number;
  runningCalls: number;
  /** RFC 3339. */
  startedAt: string;
}

/** `GET`: a JSON array of the namespace's `InstanceSummary`, or of those that run one FunctionVersion. */
export function instancesPath(namespace: string, { version }: { version?: string | undefined } = {}): string {
  const search = version ? `?${new URLSearchParams({ version })}` : '';
  return `/v1/namespaces/${encodeURIComponent(namespace)}/instances${search}`;
}
