import { dirname, join } from 'node:path';
import { nodeBuilder, openProcessDriver, pythonBuilder, start as startBuilder } from '@isomer/builder';
import { start as startEventTrigger } from '@isomer/event-trigger';
import { LocalPython, nodeRuntime, ProcessDriver, start as startExecutor } from '@isomer/executor';
import { start as startMcp } from '@isomer/mcp';
import { start as startMqTrigger } from '@isomer/mq-trigger';
import { CONSOLE_URL_KEY, PLATFORM_NAMESPACE } from '@isomer/protocol/discovery';
import { mastersFrom } from '@isomer/protocol/internal-auth';
import type { FunctionServices } from '@isomer/protocol/runtime';
import { openNamedStore } from '@isomer/protocol/state-store';
import { connectToStorage } from '@isomer/protocol/storage-connection';
import { MCP_URL_KEY } from '@isomer/protocol/tools';
import { startStandalone as startReleases } from '@isomer/release-controller';
import { start as startRouter } from '@isomer/router';
import {
  createHealthApi,
  createProcessRegistry,
  keepSecret,
  type Logger,
  type RunningService,
  serve,
  startTelemetry,
  systemClock,
  type Variables,
} from '@isomer/service';
import { start as startState } from '@isomer/state';
import { start as startStorage } from '@isomer/storage';
import { start as startTenantController } from '@isomer/tenant-controller';
import { start as startWorkflow } from '@isomer/workflow';
import { startApi } from './api.ts';
import { startBilling } from './billing.ts';
import { startConsole } from './console.ts';
import { loadSecret } from './data-directory.ts';
import { startOpenwhisk, wskpropsPath } from './openwhisk.ts';
import { portFor } from './previous-port.ts';
import { publishEndpoints, readPublished } from './published.ts';
import { kubeconfigPath, type PlatformRecord } from './record.ts';
import type { StandaloneSettings } from './settings.ts';

export interface StandaloneOptions {
  dataDirectory: string;
  /** Of the router's public listener. Everything else listens on loopback. */
  host?: string | undefined;
  port: number;
  variables: Variables;
  /** The entry file of the Node runtime. */
  nodeRuntime: string;
  /** The folder of the Python runtime. By default, the one that ships beside the Node runtime. */
  pythonRuntime?: string | undefined;
  log: Logger;
}

export async function startServices(
  options: StandaloneOptions,
  given: StandaloneSettings,
  started: AsyncDisposableStack,
): Promise<PlatformRecord> {
  const { dataDirectory } = options;
  const registry = createProcessRegistry();
  const clock = systemClock;
  const telemetry = await startTelemetry({ variables: options.variables, log: options.log, registry, clock });
  started.defer(() => telemetry?.stop());
  const contextOf = (service: string) => ({
    log: options.log.child({ service }),
    registry,
    clock,
    tracer: telemetry?.tracerFor(service),
  });
  const stopLater = <Service extends RunningService>(service: Service) => started.adopt(service, () => service.stop());
  const master = given.FISSION_INTERNAL_AUTH_SECRET ?? (await loadSecret(join(dataDirectory, 'master-key')));
  keepSecret(options.log, master);
  const masters = mastersFrom({ ...given, FISSION_INTERNAL_AUTH_SECRET: master });

  const client = await startApi(dataDirectory, contextOf('api'), started);
  const previous = await readPublished(client);
  // First, so that it stops last and takes the records of the final calls.
  const billing = given.BILLING_ENABLED
    ? stopLater(
        await startBilling(
          { ...contextOf('billing-ingest'), client, masters, settings: given },
          dataDirectory,
          previous,
        ),
      )
    : undefined;
  const settings = { ...given, BILLING_URL: billing?.url };
  const { STATESTORE_DRIVER, STATESTORE_DSN = join(dataDirectory, 'state.db') } = settings;
  const store = started.use(openNamedStore({ STATESTORE_DRIVER, STATESTORE_DSN }, contextOf('statestore')));
  const shared = { client, masters, settings, store };
  const ownUrls: string[] = [];
  const storageService = stopLater(
    await startStorage({ ...contextOf('storage'), ...shared, platformUrls: () => ownUrls }),
  );
  const state = stopLater(await startState({ ...contextOf('state'), ...shared }));
  const storage = connectToStorage(storageService.url, masters);
  const pythonRuntime = options.pythonRuntime ?? join(dirname(options.nodeRuntime), 'runtime-python');
  const python = started.use(
    new LocalPython({ ...contextOf('python'), directory: pythonRuntime, variables: options.variables }),
  );
  const driver = await ProcessDriver.open({
    ...contextOf('executor'),
    directory: join(dataDirectory, 'work'),
    runtimes: [nodeRuntime(process.execPath, options.nodeRuntime, process.execArgv), python],
    variables: options.variables,
    maxSpares: settings.EXECUTOR_MAX_SPARES,
    storage,
  });
  // The router needs the executor's address, and the executor's instances need the router's.
  const { promise: functionServices, resolve: announce } =
    Promise.withResolvers<Record<keyof FunctionServices, string>>();
  const executor = stopLater(
    await startExecutor({ ...contextOf('executor'), ...shared, storage, driver, functionServices }),
  );
  // Likewise the router starts runs, and their steps are calls to the router.
  const { promise: routerInternalUrl, resolve: announceRouter } = Promise.withResolvers<string>();
  const workflow = settings.WORKFLOW_ENABLED
    ? stopLater(await startWorkflow({ ...contextOf('workflow'), ...shared, routerInternalUrl }))
    : undefined;
  const workflowUrl = workflow?.url ?? settings.WORKFLOW_URL;
  const routerSettings = { ...settings, EXECUTOR_URL: executor.url, WORKFLOW_URL: workflowUrl };
  const router = stopLater(await startRouter({ ...contextOf('router'), ...shared, settings: routerSettings }));
  announceRouter(router.internalUrl);
  // Again, so that its steps end while the router still serves them.
  if (workflow) stopLater(workflow);
  announce({ stateUrl: state.url, invokeUrl: router.functionsUrl });
  const triggerSettings = { ...settings, ROUTER_INTERNAL_URL: router.internalUrl };
  stopLater(
    await startMqTrigger({
      ...contextOf('mq-trigger'),
      ...shared,
      platformUrls: () => [...ownUrls, storageService.url],
      settings: triggerSettings,
    }),
  );
  stopLater(await startEventTrigger({ ...contextOf('event-trigger'), ...shared, settings: triggerSettings }));
  stopLater(startReleases({ ...contextOf('release-controller'), ...shared, routerInternalUrl: router.internalUrl }));
  // An agent is told the address once, so it outlasts a restart.
  const mcpPort = () => portFor(settings.MCP_HOST, settings.MCP_PORT, previous?.[MCP_URL_KEY]);
  const mcp = settings.MCP_ENABLED
    ? stopLater(
        await startMcp({ ...contextOf('mcp'), ...shared, settings: { ...triggerSettings, MCP_PORT: await mcpPort() } }),
      )
    : undefined;
  const whiskSettings = { ...triggerSettings, EXECUTOR_URL: executor.url, STORAGE_URL: storageService.url };
  const openwhisk = settings.OPENWHISK_ENABLED
    ? stopLater(
        await startOpenwhisk(
          { ...contextOf('openwhisk'), ...shared, settings: whiskSettings },
          dataDirectory,
          previous,
        ),
      )
    : undefined;
  const building = { ...contextOf('builder'), ...shared, storage };
  const builders = [nodeBuilder(process.execPath), pythonBuilder((onReport) => python.interpreter(onReport))];
  const openDriver = () =>
    openProcessDriver({
      ...building,
      builders,
      directory: join(dataDirectory, 'builds'),
      variables: options.variables,
    });
  const builder = stopLater(await startBuilder({ ...building, openDriver }));
  const tenantSettings = { ...settings, POD_NAMESPACE: PLATFORM_NAMESPACE };
  const tenants =
    settings.FISSION_TENANCY_MODE === 'static'
      ? undefined
      : stopLater(
          await startTenantController({
            ...contextOf('tenant-controller'),
            ...shared,
            settings: tenantSettings,
            storage,
          }),
        );
  const health = createHealthApi({ registry, ready: () => true });
  const metrics = await serve(health, { host: settings.METRICS_HOST, port: settings.METRICS_PORT });
  started.defer(() => metrics.close());
  ownUrls.push(executor.url, router.url, router.internalUrl, router.functionsUrl, state.url, builder.url, metrics.url);
  for (const optional of [tenants, workflow, billing, mcp, openwhisk]) if (optional) ownUrls.push(optional.url);

  const serviceUrls = {
    routerUrl: router.url,
    routerInternalUrl: router.internalUrl,
    executorUrl: executor.url,
    storageUrl: storageService.url,
    stateUrl: state.url,
    builderUrl: builder.url,
    ...(workflowUrl && { workflowUrl }),
    ...(tenants && { tenantsUrl: tenants.url }),
    ...(billing && { billingUrl: billing.url }),
    ...(mcp && { [MCP_URL_KEY]: mcp.url }),
    ...(openwhisk && { openwhiskUrl: openwhisk.url }),
  };
  const consoleDeps = { ...contextOf('console'), client, settings, endpoints: serviceUrls };
  const web = settings.CONSOLE_ENABLED
    ? stopLater(await startConsole(consoleDeps, dataDirectory, previous))
    : undefined;
  if (web) ownUrls.push(web.url);
  const endpoints = { ...serviceUrls, ...(web && { [CONSOLE_URL_KEY]: web.url }) };
  await publishEndpoints(client, endpoints, previous);
  return {
    pid: process.pid,
    startedAt: new Date().toISOString(),
    dataDirectory,
    kubeconfig: kubeconfigPath(dataDirectory),
    ...endpoints,
    ...(openwhisk && { wskprops: wskpropsPath(dataDirectory) }),
    apiUrl: client.server,
    metricsUrl: `${metrics.url}/metrics`,
    gateway: settings.ROUTER_GATEWAY_MODE,
  };
}
