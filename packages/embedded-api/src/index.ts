export { DEFAULT_LIMITS, type Limits } from './limits.ts';
export { type EmbeddedApi, type EmbeddedApiOptions, startEmbeddedApi } from './server.ts';
