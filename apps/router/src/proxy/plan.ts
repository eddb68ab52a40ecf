import type { IncomingMessage } from 'node:http';
import { API_KEY_NAME_HEADER } from '@isomer/protocol/api-keys';
import { CALL_DEPTH_HEADER, CALLER_HEADER, PARENT_CALL_HEADER } from '@isomer/protocol/function-calls';
import type { RequestSeries } from '@isomer/service';
import type { Origin } from '../metering/usage.ts';
import type { CorsPolicy } from '../routes/cors.ts';
import type { Target } from '../routes/function-table.ts';
import type { Release } from '../routes/release.ts';
import type { RouteTally } from '../routes/route-tally.ts';
import { callerHeaders, parameterHeaders } from './headers.ts';
import type { RequestTarget } from './paths.ts';
import type { TrustedProxies } from './trusted-proxies.ts';

/** Where a call that a function made comes from. */
export interface Lineage {
  caller: string;
  parentCallId: string | undefined;
  depth: number;
}

/** What a listener made of a request. */
export interface CallPlan {
  target: Target;
  /** The alias or version that was asked for. `dispatch` lets it choose the target. */
  release: Release | undefined;
  tally: RouteTally | undefined;
  origin: Origin;
  requested: RequestTarget;
  /** The path that the function sees. */
  path: string;
  /** The route's pattern; empty for a call by the function's own URL. */
  pattern: string;
  params: Record<string, string> | undefined;
  /** Undefined leaves CORS to the function. */
  cors: CorsPolicy | undefined;
  /** Undefined leaves the choice to the caller. */
  mode: 'sync' | 'async' | undefined;
  isUpgrade: boolean;
  isSigned: boolean;
  /** It came by the public listener. */
  isOutsider: boolean;
  /** The name of the API key that it came with. */
  apiKeyName?: string | undefined;
  lineage: Lineage | undefined;
  httpSeries: RequestSeries | undefined;
}

export function lineageHeaders(lineage: Lineage | undefined): string {
  if (!lineage) return '';
  const parent = lineage.parentCallId ? `${PARENT_CALL_HEADER}: ${lineage.parentCallId}\r\n` : '';
  return `${CALLER_HEADER}: ${lineage.caller}\r\n${CALL_DEPTH_HEADER}: ${lineage.depth}\r\n${parent}`;
}

/** The header lines that come from the request, and so are the same whenever the call is made. */
export function requestHeaders(request: IncomingMessage, plan: CallPlan, proxies: TrustedProxies): string {
  const { rawPath, query } = plan.requested;
  // A function's address is as private as a gateway's, but it is nobody's proxy.
  const isTrustedProxy = !plan.lineage && proxies.trusts(request.socket);
  return (
    callerHeaders(request, { isTrustedProxy, isSigned: plan.isSigned }) +
    proxies.forwardingHeaders(request, isTrustedProxy) +
    parameterHeaders(plan.params) +
    (plan.apiKeyName ? `${API_KEY_NAME_HEADER}: ${plan.apiKeyName}\r\n` : '') +
    `X-Fission-Full-Url: ${rawPath}${query}\r\n`
  );
}
