/** `1 call`, `2 calls`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** What a suggested command needs at its end to work on the same namespace. */
export function inNamespace({ namespace }: { namespace: string }): string {
  return namespace === 'default' ? '' : ` -n ${namespace}`;
}

/** `a, b and 3 more`. */
export function someOf(names: readonly string[], most = 10): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

/** `a=b,c=d`, which is also how a label selector is written. */
export function pairsText(pairs: object | null | undefined): string {
  return Object.entries(pairs ?? {})
    .map((pair) => pair.join('='))
    .join();
}
