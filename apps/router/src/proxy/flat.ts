/** V8 keeps a joined string as a tree, which it would walk again for every call that includes it. This is one piece. */
export function flat(text: string): string {
  return Buffer.from(text, 'latin1').toString('latin1');
}
