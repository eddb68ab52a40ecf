export { type Callee, calleeOf, NO_CALLEE } from './callee.ts';
export { type FunctionCall, RouterClient, type RouterClientOptions, type Target } from './client.ts';
export { type Refusal, suspended } from './refusals.ts';
export { FAILURE_REPLY_BYTES, isSuccess, type Reply, recorded } from './reply.ts';
export { callInSpan } from './tracing.ts';
