/** `1 call`, `2 calls`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** What a suggested command needs at its end to work on the same namespace. */
export function inNamespace({ namespace }: { namespace: string }): string {
  return namespace === 'default' ? '' : ` -n ${namespace}`;
}
