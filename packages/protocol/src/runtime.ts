/**
 * What Isomer's own runtimes understand on top of Fission's runtime contract. Runtimes import this file, so it must
 * import nothing.
 */

/** Variables that a runtime reads at start. It removes the `ISOMER_CONTROL_TOKEN` before any function code loads. */
export const RUNTIME_VARIABLES = {
  /** Default: every address. */
  host: 'RUNTIME_HOST',
  /** Default 8888; 0 picks a free port, which the listening line then reports. */
  port: 'RUNTIME_PORT',
  /** Where version 1 finds its code, as the file `user`. Default `/userfunc`. */
  codeDirectory: 'USERFUNCVOL',
  /** Only a request that has it in `CONTROL_HEADER` may specialize or probe. Unset, one from loopback may specialize. */
  controlToken: 'ISOMER_CONTROL_TOKEN',
  /** The folders that stand in for `/secrets` and `/configs` where an instance has no file system of its own. */
  secretsDirectory: 'ISOMER_SECRETS_DIR',
  configsDirectory: 'ISOMER_CONFIGS_DIR',
} as const;

/** The first line on a runtime's standard output, followed by its port. */
export const LISTENING_PREFIX = 'isomer runtime listening on port ';

export const CONTROL_HEADER = 'x-isomer-control';
export const SPECIALIZE_V1_PATH = '/specialize';
export const SPECIALIZE_V2_PATH = '/v2/specialize';
/** With the control token, `GET` answers 204 from the event loop. Without it the path is the function's. */
export const PROBE_PATH = '/probe';

/** The body of `POST /v2/specialize`. Stock runtimes ignore `isomer`. */
export interface SpecializeRequest {
  filepath: string;
  functionName: string;
  url: string;
  FunctionMetadata: { name?: string; namespace?: string; uid?: string };
  envVersion: number;
  isomer?: {
    /** Set in the process's environment before the code loads. */
    env: Record<string, string>;
    /** How many calls may run at once. */
    slots: number;
    onceOnly: boolean;
    /** From a call's start: how long it may hold its slot, and how long `waitUntil` may hold the instance. */
    timeoutSeconds: number;
    /** A streaming function's response is not bound by the timeout. */
    streaming: boolean;
    grants?: Grants | undefined;
  };
}

/** Where functions reach the state service and the router's listener for functions, on a platform that has them. */
export interface FunctionServices {
  stateUrl?: string | undefined;
  invokeUrl?: string | undefined;
}

/** The services that one function may use, each with the token that is its own. */
export interface Grants {
  state?: { url: string; namespace: string; keyspace: string; token: string };
  invoke?: { url: string; token: string };
}

/** The JSON body of a 500 from specialization. */
export interface SpecializeFailure {
  /** Starts with `file:line: `, relative to the package, whenever the place is known. */
  message: string;
}

/** Minted by the router for each call; sent to the function and returned to the caller. */
export const CALL_ID_HEADER = 'x-isomer-call-id';
export const FUNCTION_UID_HEADER = 'x-fission-function-uid';

/**
 * Marks a 503 by which a runtime says that it did not start the call, so that the router may try elsewhere. A runtime
 * decides before it sends `100 Continue`, and never lets a function set this header.
 */
export const REFUSED_HEADER = 'x-isomer-refused';

/**
 * Asks a runtime to send `100 Continue` as soon as it admits the call, which comes with its whole body. If the
 * connection breaks without one, the router takes it that the call did not start.
 */
export const RECEIPT_HEADER = 'x-isomer-receipt';

/** On an answer: the call may go on after it, as with `waitUntil`. Like every `x-isomer-` header, it ends at the router. */
export const LINGERS_HEADER = 'x-isomer-lingers';

/**
 * Marks a request that is no call. Its body and that of its answer, a 200, stay open and hold one call id to a line:
 * the router writes the id of a call that may still be running, and the runtime writes it back once that is over.
 */
export const FOLLOW_HEADER = 'x-isomer-follow';

/** `busy`: every slot is taken. `gone`: it is stopping, has had its one call, or holds another function or none. */
export type Refusal = 'busy' | 'gone';
