/**
 * How an OpenWhisk action runs as a Function. Runtimes import this file, so it must import nothing.
 *
 * The Function uses an ordinary Node.js or Python Environment and names no entry point. Its Package holds the action's
 * code unchanged (decoded, if OpenWhisk had it in base64): a script under any file name, a zip, or a tar.gz. The code
 * loads during an instance's first call, so a failure to load is an outcome like any other.
 */

/** The Function's variables. The adapter removes those that start with `OPENWHISK_` before the action loads. */
export const ACTION_VARIABLES = {
  /** An `ActionDescription` as JSON. It selects the adapter, and holds no secret. */
  action: 'OPENWHISK_ACTION',
  /** From a Secret, as are the next four: the action's own `Parameter[]` as JSON. All five may be absent. */
  parameters: 'OPENWHISK_PARAMETERS',
  /** The same for the action's package. */
  packageParameters: 'OPENWHISK_PACKAGE_PARAMETERS',
  /** `Feeds` as JSON. */
  feeds: 'OPENWHISK_FEEDS',
  /** The value of `require-whisk-auth`, as text. */
  webSecret: 'OPENWHISK_WEB_SECRET',
  /** `uuid:key`, for an action that is to have it. */
  apiKey: '__OW_API_KEY',
  apiHost: '__OW_API_HOST',
} as const;

export type Parameters = Record<string, unknown>;

export interface Parameter {
  key: string;
  value?: unknown;
  /** It becomes an environment variable, and no argument. */
  init?: boolean | undefined;
}

export interface ActionDescription {
  /** `/namespace/name` or `/namespace/package/name`. */
  name: string;
  /** Default `0.0.1`. */
  version?: string | undefined;
  /** `exec.main`; default `main`. In a Node.js archive also `file.a.b`. */
  main?: string | undefined;
  /** Default 60000. The Function's timeout is this in seconds, rounded up, and ends a call that does not return. */
  timeoutMs?: number | undefined;
  /** The annotation `final`. */
  final?: boolean | undefined;
  /** Present for `web-export`. */
  web?: WebOptions | undefined;
}

export interface WebOptions {
  raw?: boolean | undefined;
  customOptions?: boolean | undefined;
  /**
   * `require-whisk-auth`. `secret`: the header must equal `webSecret`. `user`: Basic credentials, which only the
   * OpenWhisk service can check, so the adapter refuses every request that has no envelope.
   */
  auth?: 'secret' | 'user' | undefined;
}

/** What a trigger that calls the Function directly adds, by `timer:<TimeTrigger's name>` or `topic:<topic>`. */
export type Feeds = Record<string, Feed>;

export interface Feed {
  /** The trigger's parameters, with an alarm's `trigger_payload`. */
  parameters?: Parameters | undefined;
  /** The Kafka feed's options, for `{messages: [{topic, partition, offset, key, value}]}`. */
  isJSONData?: boolean | undefined;
  isBinaryKey?: boolean | undefined;
  isBinaryValue?: boolean | undefined;
}

/**
 * With the value `1`, says that the body is an `Envelope` and asks for an `Outcome`. The router passes an `x-fission-`
 * header on from signed callers only, so that neither an outsider nor another function can send one.
 */
export const ENVELOPE_HEADER = 'x-fission-openwhisk-envelope';

/** The adapter trusts it: the sender has checked credentials, `final` and the payload's size. */
export interface Envelope {
  /** The payload, or what `webRequest` made of a request. It wins over every default. An array stands alone. */
  value: Parameters | unknown[];
  /** A binding's parameters, which come between the package's and the action's. */
  binding?: Parameter[] | undefined;
  /** Default: the call's id without dashes. */
  activationId?: string | undefined;
  /** Default: the activation's id. */
  transactionId?: string | undefined;
  /** Of the invoking identity. Default: the action's. */
  namespace?: string | undefined;
  /** In place of the Function's variable. */
  apiHost?: string | undefined;
}

/**
 * What a route at `/NAMESPACE/PACKAGE/ACTION` puts before its path. It says, as an extension does, that the route is
 * for a web action, so that a route which outlives `web-export` does not open the action to everyone.
 */
export const WEB_ROUTE_MARK = '/.web';

export const SUCCESS = 0;
export const APPLICATION_ERROR = 1;
export const DEVELOPER_ERROR = 2;
export type OutcomeCode = typeof SUCCESS | typeof APPLICATION_ERROR | typeof DEVELOPER_ERROR;

/** By `statusCode`, the status for a direct call of an action that is no web action. An envelope always gets 200. */
export const OUTCOME_STATUSES = [200, 502, 500] as const;

/** An answer that has this header has an `Outcome` for its body. Any other is a crash, a timeout or a refusal. */
export const OUTCOME_HEADER = 'x-openwhisk-outcome';
/** On every answer for which the action ran. */
export const ACTIVATION_ID_HEADER = 'x-openwhisk-activation-id';

export interface Outcome {
  activationId: string;
  statusCode: OutcomeCode;
  /** `{error}` unless it is a success. */
  result: Parameters | unknown[];
  /** Milliseconds since the epoch. */
  start: number;
  end: number;
  /** How long the code took to load, if it did so in this call. */
  initTime?: number | undefined;
  /** It returned, but after `timeoutMs`. */
  timedOut?: boolean | undefined;
  /** As an activation record has them. The function's ordinary log has the same lines, tagged with the call's id. */
  logs: string[];
}

/** As JSON. A larger payload gets 413, and a larger result is an application error. */
export const MAX_PAYLOAD_BYTES = 1024 * 1024;
export const MAX_RESULT_BYTES = 1024 * 1024;
/** Of an outcome's `logs`. A last line says that the rest was left out. */
export const MAX_LOG_BYTES = 256 * 1024;

export function isParameters(value: unknown): value is Parameters {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Later layers win, key by key: package, binding, action. */
export function mergeParameters(...layers: (readonly Parameter[] | undefined)[]): Parameter[] {
  return [...new Map(layers.flatMap((layer) => layer ?? []).map((one) => [one.key, one])).values()];
}

/** The action's argument. A payload may give a value to an `init` parameter's name, which is then an argument too. */
export function argumentsFor(defaults: readonly Parameter[], payload: Parameters): Parameters {
  const pairs = defaults.filter(({ init }) => !init).map(({ key, value = null }) => [key, value]);
  return { ...Object.fromEntries(pairs), ...payload };
}

/** The names that a caller of a `final` action may not give. */
export function finalNames(defaults: readonly Parameter[]): string[] {
  return defaults.filter(({ value = null }) => value !== null).map(({ key }) => key);
}
