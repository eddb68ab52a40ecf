export { printable, printableLine } from '@isomer/service/printable';

/** Colours only clutter a line once their codes are spelled out. */
export function withoutColours(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one.
  return text.replace(/\x1b\[[\d;]*m/g, '');
}

/** One word of a command that the user may paste into a shell. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** JSON and YAML leave these as they are inside a string; escaped, they parse to the same value. */
export function escapeForTerminal(text: string): string {
  const escaped = (found: string) => `\\u${found.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g, escaped);
}
