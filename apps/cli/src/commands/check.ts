import { PlatformError } from '@isomer/service/errors';
import { admissionPolicies, crds, kubernetesVersion, writes } from '../check/api-server.ts';
import { billing } from '../check/billing.ts';
import { webConsole } from '../check/console.ts';
import { type Check, type Finding, runCheck, type Scope } from '../check/finding.ts';
import { leftovers } from '../check/leftovers.ts';
import { mcp } from '../check/mcp.ts';
import { namespaceServed, networkPolicy, podPools, processPools, readiness } from '../check/namespace.ts';
import { openwhisk } from '../check/openwhisk.ts';
import { rights } from '../check/rights.ts';
import { runtimeClass } from '../check/runtime-class.ts';
import { executor, installation, leaders, releaseController, router, storage } from '../check/services.ts';
import { stateStoreChecks } from '../check/state-store.ts';
import { accessRelay, tenantController, tenantsReady } from '../check/tenants.ts';
import { action } from '../framework/command.ts';
import { toggle } from '../framework/flags.ts';
import { outputFlag, show } from '../output/formats.ts';
import { printableLine } from '../output/printable.ts';
import type { Target } from '../target/target.ts';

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

function report(findings: readonly Finding[], program: string): string {
  const width = Math.max(...findings.map((finding) => finding.check.length));
  const line = (status: string, name: string, text: string) =>
    `${status.padEnd(7)}  ${name.padEnd(width)}  ${printableLine(text).replaceAll('`isomer ', () => `\`${program} `)}`;
  const linesOf = ({ status, check, message, fix }: Finding) => [
    line(status, check, message),
    ...(fix ? [line('', '', `Fix: ${fix}`)] : []),
  ];
  return findings.flatMap(linesOf).join('\n');
}

export const check = action({
  details:
    'It looks at the platform and at one namespace, changes nothing, and names a fix for each problem. It exits with ' +
    '1 if a check failed. Warnings, and checks that you lack the rights for, do not count.',
  examples: ['check', 'check -n shop -o json', 'check --pre'],
  flags: { pre: toggle('check only that a cluster is fit to install on'), ...outputFlag },
  async run(session, { pre, output }) {
    const { terminal, host } = session;
    const target = await session.target();
    if (pre && target.kind === 'standalone') {
      throw new PlatformError('USAGE', '--pre checks a cluster.', { hint: 'Add --target cluster.' });
    }
    terminal.progress(`Checking ${target.description}, namespace "${target.namespace}".`);
    const findings = await findingsOf(target, host.version, pre);
    const failures = new Set(findings.filter(({ status }) => status === 'failed').map((finding) => finding.check));
    const result = { target: target.kind, namespace: target.namespace, ok: failures.size === 0, findings };
    await show(terminal, output, result, () => report(findings, terminal.program));
    if (!result.ok) throw new PlatformError('CHECK_FAILED', `These checks failed: ${[...failures].join(', ')}.`);
  },
});
