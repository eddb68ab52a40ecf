import type { ComponentType } from 'preact';
import { FunctionPage } from './pages/functions/function-page.tsx';
import { FunctionList } from './pages/functions/list.tsx';
import './pages/common/pages.css';
import { DeadLetterPage } from './pages/dead-letters/letter.tsx';
import { DeadLettersPage } from './pages/dead-letters/list.tsx';
import { CallPage } from './pages/history/call.tsx';
import { HistoryPage } from './pages/history/list.tsx';
import { ReleasesPage } from './pages/releases/page.tsx';
import { TenantsPage } from './pages/tenants/list.tsx';
import { TenantPage } from './pages/tenants/tenant.tsx';
import { InvoiceDetailPage, InvoicesPage } from './pages/usage/invoices.tsx';
import { UsagePage } from './pages/usage/usage.tsx';
import { WorkflowsPage } from './pages/workflows/list.tsx';
import { RunPage } from './pages/workflows/run.tsx';
import { WorkflowPage } from './pages/workflows/workflow.tsx';
import type { IconName } from './ui/index.ts';

export interface Section {
  /** The first segment of its pages' paths, after the namespace if they have one. */
  path: string;
  label: string;
  icon: IconName;
}

export const NAMESPACE_SECTIONS: readonly Section[] = [
  { path: 'functions', label: 'Functions', icon: 'function' },
  { path: 'history', label: 'History', icon: 'history' },
  { path: 'dead-letters', label: 'Dead letters', icon: 'inbox' },
  { path: 'releases', label: 'Releases', icon: 'release' },
  { path: 'workflows', label: 'Workflows', icon: 'workflow' },
  { path: 'usage', label: 'Usage', icon: 'usage' },
];

/** Offered to those who may list tenants. */
export const OPERATOR_SECTIONS: readonly Section[] = [{ path: 'tenants', label: 'Tenants', icon: 'tenants' }];

/** The first that matches wins. A page starts afresh whenever a parameter other than `tab` changes. */
export const ROUTES: readonly (readonly [pattern: string, page: ComponentType])[] = [
  ['/ns/:namespace/functions', FunctionList],
  ['/ns/:namespace/functions/:name/:tab?', FunctionPage],
  ['/ns/:namespace/history', HistoryPage],
  ['/ns/:namespace/history/:id', CallPage],
  ['/ns/:namespace/dead-letters', DeadLettersPage],
  ['/ns/:namespace/dead-letters/:queue/:id', DeadLetterPage],
  ['/ns/:namespace/releases', ReleasesPage],
  ['/ns/:namespace/workflows', WorkflowsPage],
  ['/ns/:namespace/workflows/:name', WorkflowPage],
  ['/ns/:namespace/workflows/:workflow/runs/:name', RunPage],
  ['/ns/:namespace/usage', UsagePage],
  ['/ns/:namespace/usage/invoices', InvoicesPage],
  ['/ns/:namespace/usage/invoices/:number', InvoiceDetailPage],
  ['/tenants', TenantsPage],
  ['/tenants/:name', TenantPage],
];
