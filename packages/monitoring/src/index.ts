import { billing } from './dashboards/billing.ts';
import { executor } from './dashboards/executor.ts';
import { oneFunction } from './dashboards/function.ts';
import { overview } from './dashboards/overview.ts';
import { queues } from './dashboards/queues.ts';
import { router } from './dashboards/router.ts';
import { tenants } from './dashboards/tenants.ts';
import { workflows } from './dashboards/workflows.ts';
import { build } from './grafana.ts';

export const DASHBOARDS_FOLDER = new URL('../../../infra/chart/generated/dashboards/', import.meta.url);

export function dashboardFiles(): { name: string; text: string }[] {
  return [overview, oneFunction, router, executor, tenants, billing, queues, workflows].map((dashboard) => ({
    name: `${dashboard.name}.json`,
    text: `${JSON.stringify(build(dashboard), null, 2)}\n`,
  }));
}
