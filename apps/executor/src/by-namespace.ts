/** Of a key such as `namespace/name`. */
export const namespaceOf = (key: string) => key.slice(0, key.indexOf('/'));
