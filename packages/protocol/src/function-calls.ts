/** How a function calls another of its namespace. Runtimes import this file, so it must import nothing. */

/** `<INVOKE_PREFIX><function>[/path][?query]` on the router's listener for functions, with any method. */
export const INVOKE_PREFIX = '/invoke/';
/** `GET <RESULT_PATH>?id=<invocation id>` there answers an `InvocationStatus`. */
export const RESULT_PATH = '/v1/async/result';

/** The caller's token, from `invokeToken`. */
export const FUNCTION_TOKEN_HEADER = 'x-isomer-function-token';
/** The id of the call that is making this one. The function that is called gets it too. */
export const PARENT_CALL_HEADER = 'x-isomer-parent-call-id';
/** How many calls by functions led to a call; absent for none. A caller sends its own, and the router adds one. */
export const CALL_DEPTH_HEADER = 'x-isomer-call-depth';
/** The name of the function that is calling, which the router takes from the token. */
export const CALLER_HEADER = 'x-isomer-caller';
/** A deeper call is refused with 508. */
export const MAX_CALL_DEPTH = 16;

/** `async` asks for 202 and an invocation id. */
export const INVOKE_MODE_HEADER = 'x-fission-invoke-mode';
export const DEDUP_KEY_HEADER = 'x-fission-dedup-key';
export const INVOCATION_ID_HEADER = 'x-fission-invocation-id';
/** The router sets this on its own refusals and failures there, whose body is JSON with `reason` and `message`. */
export const COMPONENT_HEADER = 'x-fission-component';
