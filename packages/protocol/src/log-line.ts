/** How a runtime marks which call printed a line. Runtimes import this file, so it must import no library. */
import { requestIdsIn } from '@isomer/service/request-ids';

export { REQUEST_ID_HEADER } from '@isomer/service/request-ids';

/** The second bracket stands apart, so that a reader which knows only the first still finds the call. */
const TAGGED = /^\[call ([0-9a-f-]{36})\] (?:\[isomer(?: trace=([0-9a-f]{32}))?(?: request=([!-~]{1,192}))?\] )?/;

export interface TaggedLine {
  callId?: string;
  traceId?: string;
  /** The caller's label for the call, if it gave one. */
  requestId?: string;
  text: string;
}

/** Goes in front of each line that a call prints. `headers` are the call's. */
export function callTag(callId: string, headers: Readonly<Record<string, unknown>> = {}): string {
  const { requestId = callId, traceId } = requestIdsIn(headers);
  const others = (traceId ? ` trace=${traceId}` : '') + (requestId === callId ? '' : ` request=${requestId}`);
  return `[call ${callId}] ${others && `[isomer${others}] `}`;
}

export function splitCallTag(line: string): TaggedLine {
  const [tag, callId, traceId, requestId] = TAGGED.exec(line) ?? [];
  if (!tag || !callId) return { text: line };
  return { callId, ...(traceId && { traceId }), ...(requestId && { requestId }), text: line.slice(tag.length) };
}
