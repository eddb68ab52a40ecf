/** On a Namespace while the code inside its Packages may not grow. Its value is an `InlineRefusal`. */
export const INLINE_REFUSED_LABEL = 'isomer.dev/inline-code-refused';

/** The limit that was reached: the tenant's quota, or the installation's on inline code. */
export type InlineRefusal = 'storedBytes' | 'inlineBytes';

/** On a tenant's Secret of keys: the fingerprints of the masters that they derive from. The second may be empty. */
export const MASTER_LABELS = { current: 'isomer.dev/master', previous: 'isomer.dev/second-master' } as const;
