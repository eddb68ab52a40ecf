// All that can name a version. A new kind of referrer needs one line in REFERRERS, and the controller's right to list it.
import {
  canaryConfigs,
  type FunctionReference,
  type FunctionSpec,
  type FunctionVersion,
  functionAliases,
  functions,
  functionVersions,
  httpTriggers,
  type KubeObject,
  messageQueueTriggers,
  RELEASE_ANNOTATIONS,
  type Resource,
  timeTriggers,
  watchTriggers,
  workflowRuns,
  workflows,
} from '@isomer/api';
import type { KubeClient } from '@isomer/controller';
import { versionsNamedBy } from '@isomer/protocol/versions';
import { MultiMap } from '@isomer/service/multi-map';
import { isFinished } from './canary-plan.ts';

/** By a version's name: what refers to it, as `Kind/name`. */
export type Uses = Pick<MultiMap<string>, 'get'>;

type Names = (string | undefined)[];

function referrer<T extends KubeObject>(resource: Resource<T>, namesIn: (object: T, all: FunctionVersion[]) => Names) {
  return { resource: resource as Resource, namesIn: namesIn as (object: KubeObject, all: FunctionVersion[]) => Names };
}

const called = ({ spec }: { spec: { functionref?: FunctionReference } }) => [spec.functionref?.version];
const destinations = ({ invocation }: FunctionSpec) =>
  [invocation?.onSuccess, invocation?.onFailure].map((destination) => destination?.function?.version);
/** A copy goes with its version, whoever else has come to run it. */
const copyOwner = ({ package: { packageref } }: FunctionSpec, all: FunctionVersion[]) =>
  all.find(
    ({ metadata, spec }) =>
      metadata.annotations?.[RELEASE_ANNOTATIONS.sourcePackage] &&
      spec.snapshot.package.packageref?.name === packageref?.name,
  )?.metadata.name;

const REFERRERS = [
  referrer(functionAliases, ({ spec, status }, all) => [
    spec.version,
    spec.secondaryVersion,
    status?.resolvedVersion,
    status?.history?.at(-1)?.version,
    // The controller may not have resolved the digest yet.
    all.findLast((v) => v.spec.functionName === spec.functionName && v.spec.packageDigest === spec.packageDigest)
      ?.metadata.name,
  ]),
  referrer(httpTriggers, called),
  referrer(timeTriggers, called),
  referrer(watchTriggers, called),
  referrer(messageQueueTriggers, called),
  referrer(workflows, ({ spec }) => versionsNamedBy(spec)),
  referrer(workflowRuns, ({ status }) => status?.versions ?? []),
  referrer(functions, ({ spec }, all) => [...destinations(spec), copyOwner(spec, all)]),
  referrer(functionVersions, ({ metadata, spec }) => destinations(spec.snapshot).filter((to) => to !== metadata.name)),
  referrer(canaryConfigs, (canary) =>
    [canary.spec, canary.status?.progress].flatMap((sides) =>
      isFinished(canary) ? [] : [sides?.oldfunction, sides?.newfunction],
    ),
  ),
];

/** From the server, never from a cache: a deletion depends on it. */
export async function readUses(client: KubeClient, namespace: string, signal?: AbortSignal): Promise<Uses> {
  const [versions, ...lists] = await Promise.all([
    client.list(functionVersions, { namespace, signal }),
    ...REFERRERS.map(({ resource }) => client.list(resource, { namespace, signal })),
  ]);
  versions.sort((a, b) => a.spec.sequence - b.spec.sequence);
  const uses = new MultiMap<string>();
  for (const [at, { resource, namesIn }] of REFERRERS.entries()) {
    for (const object of lists[at] ?? []) {
      for (const name of namesIn(object, versions))
        if (name) uses.add(name, `${resource.kind}/${object.metadata.name}`);
    }
  }
  return uses;
}
