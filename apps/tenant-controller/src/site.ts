import type { Masters } from '@isomer/hmac-auth';
import type { ClusterSettings } from './settings.ts';

/** What is the same for every tenant of an installation. */
export interface Site {
  /** The platform's own namespace. */
  home: string;
  mode: 'dynamic' | 'cluster';
  /** Served with or without a tenant. */
  listed: readonly string[];
  masters: Masters | undefined;
  /** Absent in standalone. */
  cluster: ClusterSettings | undefined;
}

export function isSystemNamespace({ home }: Site, namespace: string): boolean {
  return namespace === home || namespace.startsWith('kube-');
}
