import type { Target } from '../target/target.ts';
import { admissionPolicies, crds, kubernetesVersion, writes } from './api-server.ts';
import { billing } from './billing.ts';
import { webConsole } from './console.ts';
import { type Check, type Finding, runCheck, type Scope } from './finding.ts';
import { leaders } from './leaders.ts';
import { leftovers } from './leftovers.ts';
import { mcp } from './mcp.ts';
import { namespaceServed, networkPolicy, readiness } from './namespace.ts';
import { openwhisk } from './openwhisk.ts';
import { podPools, processPools } from './pools.ts';
import { rights } from './rights.ts';
import { runtimeClass } from './runtime-class.ts';
import { executor, installation, releaseController, router, storage } from './services.ts';
import { stateStoreChecks } from './state-store.ts';
import { accessRelay, tenantController, tenantsReady } from './tenants.ts';

/** Each list is a stage. After one with a failure, the later ones would only say the same in other words. */
const STANDALONE = [
  [tenantsReady],
  [router, executor, storage, billing, mcp, openwhisk, webConsole, processPools, readiness],
];
const BEFORE_INSTALLING = [[kubernetesVersion], [leftovers]];
const INSTALLED = [
  [kubernetesVersion],
  [installation],
  [
    ...[crds, admissionPolicies, writes, leftovers],
    ...[
      router,
      executor,
      storage,
      releaseController,
      leaders,
      ...stateStoreChecks,
      billing,
      mcp,
      openwhisk,
      webConsole,
    ],
    ...[tenantController, accessRelay, tenantsReady],
    ...[runtimeClass, namespaceServed, networkPolicy, podPools, readiness, rights],
  ],
];

async function examine(scope: Scope, stages: Check[][]): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const stage of stages) {
    findings.push(...(await Promise.all(stage.map((each) => runCheck(each, scope)))).flat());
    if (findings.some(({ status }) => status === 'failed')) break;
  }
  return findings;
}

export function findingsOf(target: Target, version: string, isPre = false): Promise<Finding[]> {
  const stages = target.kind === 'standalone' ? STANDALONE : isPre ? BEFORE_INSTALLING : INSTALLED;
  return examine({ ...target, version }, stages);
}
