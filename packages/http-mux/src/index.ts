export { Mux, type MuxOptions, validateTemplate } from './mux.ts';
export type { MatchResult, Route } from './route.ts';
export { InvalidTemplate } from './template.ts';
export { isUpgrade, isWebSocketUpgrade } from './upgrade.ts';
