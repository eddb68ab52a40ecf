/**
 * The console's JSON API, as types. The browser app imports them, so nothing here may need Node's.
 *
 * Paths begin with `/api`, and `NS` stands for `/api/namespaces/NAMESPACE`. Times are RFC 3339, unless a name ends in
 * `Ms`. Bodies are JSON. Every request, a `GET` too, sends `NewSession.csrfToken` in the header `x-csrf-token`.
 * Every answer of 400 or more is a `Failure`.
 */
export type * from './calls.ts';
export type * from './code.ts';
export type * from './common.ts';
export type * from './dead-letters.ts';
export type * from './functions.ts';
export type * from './history.ts';
export type * from './releases.ts';
export type * from './series.ts';
export type * from './session.ts';
export type * from './tenants.ts';
export type * from './usage.ts';
export type * from './workflows.ts';
