import { type FissionFunction, functions, type Stored } from '@isomer/api';
import {
  type ConditionUpdate,
  type KubeClient,
  type WatchCache,
  WorkQueue,
  withdrawCondition,
  writeConditions,
} from '@isomer/controller';
import { findCondition, removeCondition } from '@isomer/k8s-conditions';
import { nameOfferedIn, offeredAs, TOOL_CONDITION } from '@isomer/protocol/tools';
import type { RunningService, ServiceContext } from '@isomer/service';
import type { Catalog } from './catalog.ts';
import type { Offer } from './tool.ts';

/** Before a replica corrects a condition that another has written. Two that disagree for a moment must not spin. */
const SECOND_LOOK_MS = 5000;
const FALLBACK = 'ToolAliasFallback';

function conditionOf(standing: Offer): ConditionUpdate {
  if (!('tool' in standing)) return { type: TOOL_CONDITION, status: 'False', ...standing };
  const { tool, fallback } = standing;
  const message = [offeredAs(tool.name), fallback].filter(Boolean).join(' ');
  return { type: TOOL_CONDITION, status: 'True', reason: fallback ? FALLBACK : TOOL_CONDITION, message };
}

async function write(client: KubeClient, fn: Stored<FissionFunction>, standing: Offer | undefined): Promise<void> {
  if (!standing) return withdrawCondition(client, functions, fn, TOOL_CONDITION);
  const stored = findCondition(fn.status?.conditions, TOOL_CONDITION);
  const others = removeCondition(fn.status?.conditions, TOOL_CONDITION);
  const condition = conditionOf(standing);
  // A new name starts a new time, or an old function could take a name from one that has had it longer.
  const isRenamed = nameOfferedIn(stored?.message) !== nameOfferedIn(condition.message);
  const base = isRenamed ? { ...fn, status: { ...fn.status, conditions: others } } : fn;
  await writeConditions(client, functions, base, [condition]);
}

/** Keeps the condition `ToolExposed`. Every replica comes to the same answer, so none leads. */
export function writeStatuses(
  { client, log, clock, registry }: ServiceContext & { client: KubeClient },
  cache: WatchCache<FissionFunction>,
  catalog: Catalog,
): RunningService {
  /** By key: what this replica has last found or made true. */
  const settled = new Map<string, string>();
  const verdictOn = (key: string) => {
    const standing = catalog.standingOf(key);
    return standing && JSON.stringify([cache.get(key)?.metadata.generation, conditionOf(standing)]);
  };
  const reconcile = async (key: string) => {
    const fn = cache.get(key);
    const verdict = verdictOn(key);
    const stored = findCondition(fn?.status?.conditions, TOOL_CONDITION);
    // How a tool falls back depends on what each replica has seen, so another's account of it stands.
    const isAccounted = verdict === settled.get(key) && stored?.reason === FALLBACK && verdict?.includes(FALLBACK);
    if (fn && !isAccounted) await write(client, fn, catalog.standingOf(key));
    if (verdict) settled.set(key, verdict);
    else settled.delete(key);
  };
  const options = { log, clock, registry };
  const queue = new WorkQueue(reconcile, { ...options, name: 'tool-statuses' });
  const review = async (namespace: string) => {
    for (const key of catalog.keysIn(namespace)) if (verdictOn(key) !== settled.get(key)) queue.add(key);
  };
  const namespaces = new WorkQueue(review, { ...options, name: 'tool-namespaces', workers: 1 });

  const follow = (key: string, fn: Stored<FissionFunction> | undefined) => {
    if (fn?.spec.tool) queue.addAfter(key, SECOND_LOOK_MS);
    else if (settled.has(key) || findCondition(fn?.status?.conditions, TOOL_CONDITION)) queue.add(key);
  };
  catalog.onChange((namespace) => namespaces.add(namespace));
  cache.onChange((key, current) => {
    follow(key, current);
    // One made again under the same name has the same verdict, and no condition yet.
    if (!current) settled.delete(key);
  });
  for (const fn of cache.values()) {
    const { namespace, name } = fn.metadata;
    if (fn.spec.tool) namespaces.add(namespace);
    else follow(`${namespace}/${name}`, fn);
  }
  return { stop: async () => void (await Promise.all([namespaces.stop(), queue.stop()])) };
}
