/** For whoever may read FissionTenants. */
import type { Money } from '@isomer/protocol/money';

export type QuotaName =
  'callsPerMinute' | 'concurrentCalls' | 'instances' | 'functions' | 'memoryPerFunction' | 'storedBytes';

export interface TenantRow {
  name: string;
  namespace: string;
  state: 'leaving' | 'suspended (budget)' | 'suspended' | 'storage full' | 'enabled';
  /** Why it is not ready. */
  problem?: string | undefined;
  isTrusted: boolean;
  plan?: string | undefined;
  /** Its charges in this period. Absent without usage, a plan or billing. */
  spent?: Money | undefined;
  budget?: { amount: string; suspends: boolean; percentSpent?: number | undefined } | undefined;
  /** As its spec has them: sizes are such as `512Mi`. */
  quotas: Partial<Record<QuotaName, string>>;
  createdAt: string;
}

/** `GET /api/tenants` */
export interface TenantList {
  tenants: TenantRow[];
  /** What could not be read. */
  notes: string[];
}

/** `GET /api/tenants/NAME` */
export interface TenantDetail extends TenantRow {
  /** By the operator, whatever its budget says. */
  isSuspended: boolean;
  customerReference?: string | undefined;
  requiresApiKey: boolean;
  hosts: readonly string[];
  /** Sizes are in bytes. `null` is no limit, or a use that is not known. */
  use: { name: QuotaName; limit: number | null; used: number | null }[];
  conditions: { type: string; status: string; reason: string; message: string }[];
  notes: string[];
}

/** `POST /api/tenants/NAME`. What is left out stays, and an empty quota is no limit. */
export interface TenantChange {
  suspended?: boolean;
  quotas?: Partial<Record<QuotaName, string>>;
}
