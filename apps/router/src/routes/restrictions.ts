import type { KubeObject } from '@isomer/api';

/** Anything but an explicit "false" counts, so that a mistyped value does not leave the door open. */
export function isRestricted({ metadata }: KubeObject, annotation: string): boolean {
  return (metadata.annotations?.[annotation] ?? 'false').toLowerCase() !== 'false';
}
