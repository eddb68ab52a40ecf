import { INGEST_PATH } from '@isomer/protocol/billing-api';
import { CONSOLE_URL_KEY } from '@isomer/protocol/discovery';
import { describeError } from '@isomer/service/errors';
import { action } from '../framework/command.ts';
import { outputFlag, show } from '../output/formats.ts';
import { describePlatform } from '../output/platform.ts';
import { formatAge, formatFields } from '../output/table.ts';
import { openwhiskUrlOf } from '../resources/openwhisk.ts';
import { mcpUrlOf } from '../resources/tools.ts';
import type { Session } from '../session.ts';
import { chooseStandalone, notRunning, requestedKind } from '../target/choose.ts';
import { consoleLinkOf } from '../target/console.ts';
import { publicRouter } from '../target/public-router.ts';
import { publishedUrl } from '../target/published.ts';

function billingAt(billingUrl: string | undefined) {
  return { billingUrl: billingUrl ?? null, ingestUrl: billingUrl ? billingUrl + INGEST_PATH : null };
}

async function clusterStatus(session: Session) {
  try {
    const target = await session.target();
    const { client, namespace } = target;
    // With FISSION_ROUTER_URL set, the platform's ConfigMap may be out of this user's reach.
    const billing = target.addressOf('billingUrl').catch(() => undefined);
    const { url: routerUrl } = await publicRouter(target);
    const place = { context: client.contextName, apiUrl: client.server, namespace };
    const mcpUrl = (await mcpUrlOf(target)) ?? undefined;
    const openwhiskUrl = (await openwhiskUrlOf(target)) ?? undefined;
    return {
      target: 'cluster',
      ...place,
      routerUrl,
      ...billingAt((await billing)?.url),
      mcpUrl,
      openwhiskUrl,
      consoleUrl: (await publishedUrl(target, CONSOLE_URL_KEY)) ?? null,
      pid: null,
    };
  } catch (error) {
    if (requestedKind(session.globals, session.host.variables)) throw error;
    session.terminal.warn(`Your kubeconfig does not lead to Isomer: ${describeError(error)}`);
    throw notRunning(session.dataDirectory);
  }
}

export const status = action({
  details: 'It names the platform that other commands would use, and exits with 1 if there is none.',
  examples: ['status', 'status -o json', 'status --target cluster'],
  flags: outputFlag,
  async run(session, { output }) {
    const record = await chooseStandalone(session);
    if (record) {
      const namespace = session.namespaceOn();
      const headline = `Isomer is running standalone (pid ${record.pid}, for ${formatAge(record.startedAt)}).`;
      const forPeople = `${headline}\n\n${await describePlatform(session, record)}`;
      const consoleUrl = (await consoleLinkOf(record)) ?? null;
      const facts = { target: 'standalone', namespace, ...record, ...billingAt(record.billingUrl), consoleUrl };
      return show(session.terminal, output, facts, () => forPeople);
    }
    const cluster = await clusterStatus(session);
    const { routerUrl: Functions, apiUrl: API, context: Context, namespace: Namespace } = cluster;
    const fields = formatFields({
      Functions,
      Console: cluster.consoleUrl ?? undefined,
      Billing: cluster.billingUrl ?? 'none',
      MCP: cluster.mcpUrl,
      OpenWhisk: cluster.openwhiskUrl,
      API,
      Context,
      Namespace,
    });
    await show(session.terminal, output, cluster, () => `Isomer is installed on a cluster.\n\n${fields}`);
  },
});
