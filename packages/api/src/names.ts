export const LABEL_PATTERN = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;
export const LABEL_ADVICE =
  'must be at most 63 lower-case letters, digits and "-", with a letter or digit at each end, such as "my-name"';
export const SUBDOMAIN_ADVICE =
  'must be at most 253 lower-case letters, digits, "-" and ".", with a letter or digit at each end and around each ".", such as "my-name"';

const QUALIFIED_PART = /^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$/;

export function isDnsLabel(name: string): boolean {
  return name.length <= 63 && LABEL_PATTERN.test(name);
}

export function isDnsSubdomain(name: string): boolean {
  return name.length <= 253 && name.split('.').every((part) => LABEL_PATTERN.test(part));
}

export function isLabelValue(value: string): boolean {
  return value === '' || (value.length <= 63 && QUALIFIED_PART.test(value));
}

/** The form of label keys, annotation keys and finalizers: `name` or `example.com/name`. */
export function isQualifiedName(key: string): boolean {
  const slash = key.indexOf('/');
  const name = key.slice(slash + 1);
  return name !== '' && isLabelValue(name) && (slash < 0 || isDnsSubdomain(key.slice(0, slash)));
}

/** A key of a Secret or ConfigMap. Each becomes a file name. */
export function isDataKey(key: string): boolean {
  return /^[-._a-zA-Z0-9]{1,253}$/.test(key) && key !== '.' && !key.startsWith('..');
}

export const RESERVED_VARIABLES = new Set([
  'RESOURCE_VERSION_COUNT',
  'LD_PRELOAD',
  'NODE_OPTIONS',
  'PYTHONPATH',
  ...['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]),
]);

export const RESERVED_PREFIXES = ['FISSION_', 'ISOMER_'];

export function hasReservedPrefix(name: string): boolean {
  return RESERVED_PREFIXES.some((prefix) => name.startsWith(prefix));
}

/** Whether a Function is barred from setting this environment variable. */
export function isReservedVariable(name: string): boolean {
  return hasReservedPrefix(name) || RESERVED_VARIABLES.has(name);
}

export const ANNOTATIONS = {
  /** Function, `"true"`: never served at `/fission-function/` on the public listener. */
  private: 'isomer.dev/private',
  /** Function, `"true"`: each new revision is loaded at once. */
  prewarm: 'isomer.dev/prewarm',
  /** Function or HTTPTrigger, `"true"`: an outside caller may not choose an asynchronous call. */
  syncOnly: 'isomer.dev/sync-only',
  /** Function or HTTPTrigger, `"true"`: an outside caller needs one of the namespace's API keys. */
  requireApiKey: 'isomer.dev/require-api-key',
  /** HTTPTrigger, such as `/v2`: the function sees this, and then the request's whole path. */
  prependPath: 'isomer.dev/prepend-path',
  /** Package: the name of single-file code, such as `hello.ts`. */
  filename: 'isomer.dev/filename',
  concurrencyEnforcement: 'fission.io/concurrency-enforcement',
} as const;

export const LABELS = {
  functionName: 'functionName',
  functionNamespace: 'functionNamespace',
  functionUid: 'functionUid',
  functionGeneration: 'fission.io/function-generation',
  environmentName: 'environmentName',
  environmentNamespace: 'environmentNamespace',
  environmentUid: 'environmentUid',
  executorType: 'executorType',
  managedBy: 'fission.io/managed-by',
  serviceName: 'kubernetes.io/service-name',
} as const;
