/** On all that the tenant controller keeps for a tenant, and would make again: the tenant's namespace. */
export const TENANT_LABEL = 'isomer.dev/tenant-namespace';

/** On each ConfigMap in which the tenant controller records a tenancy: the namespace that it is about. */
export const TENANCY_RECORD_LABEL = 'isomer.dev/tenancy-of';

/** On a Namespace while the code inside its Packages may not grow. Its value is an `InlineRefusal`. */
export const INLINE_REFUSED_LABEL = 'isomer.dev/inline-code-refused';

/** On a restored Namespace: when the one that was backed up was made. Its data in the store may be that old. */
export const FIRST_CREATED_ANNOTATION = 'isomer.dev/first-created';

/** The limit that was reached: the tenant's quota, or the installation's on inline code. */
export type InlineRefusal = 'storedBytes' | 'inlineBytes';

/** On a tenant's Secret of keys: the fingerprints of the masters that they derive from. The second may be empty. */
export const MASTER_LABELS = { current: 'isomer.dev/master', previous: 'isomer.dev/second-master' } as const;
