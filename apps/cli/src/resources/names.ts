import { isDnsLabel } from '@isomer/api';
import { PlatformError } from '@isomer/service/errors';

/** It holds a copy of the whole object, a Secret's values included. */
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

const MAX_LABEL_LENGTH = 63;

/** The nearest valid resource name, which is empty if the text has no Latin letter or digit. */
export function toLabel(text: string): string {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return plain
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-/, '')
    .slice(0, MAX_LABEL_LENGTH)
    .replace(/-$/, '');
}

export function checkName(name: string): void {
  if (isDnsLabel(name)) return;
  const rule = `A name has at most ${MAX_LABEL_LENGTH} lower-case letters, digits and inner hyphens`;
  throw new PlatformError('USAGE', `"${name}" is not a valid name.`, {
    hint: `${rule}, as in ${toLabel(name) || 'hello'}.`,
  });
}

/** `name-suffix`, with the name shortened so that the whole is still a valid name. */
export function withSuffix(name: string, suffix: string): string {
  return `${name.slice(0, MAX_LABEL_LENGTH - suffix.length - 1)}-${suffix}`;
}
