import { workflowRuns } from '@isomer/api';
import { type KubeClient, unlessNotFound, WorkQueue } from '@isomer/controller';
import { RUN_FINALIZER } from '@isomer/protocol/workflow-api';
import { idOf, streamOf } from '../identity.ts';
import type { ResourceContext } from './context.ts';
import type { Run } from './run-cache.ts';

const isHeld = ({ metadata }: Run) => metadata.finalizers?.includes(RUN_FINALIZER) === true;

async function setFinalizers(client: KubeClient, { metadata }: Run, finalizers: string[]): Promise<void> {
  await client.patch(workflowRuns, metadata, { metadata: { resourceVersion: metadata.resourceVersion, finalizers } });
}

/** Before a run has a log, so that the log cannot outlive it. */
export async function hold(client: KubeClient, run: Run): Promise<void> {
  if (!isHeld(run)) await setFinalizers(client, run, [...(run.metadata.finalizers ?? []), RUN_FINALIZER]);
}

/** Removes the logs of deleted runs, also in a namespace that is no longer served. */
export function startFinalizer({ client, cache, events, room, log, clock, registry }: ResourceContext): WorkQueue {
  async function release(key: string): Promise<void> {
    const run = cache.get(key);
    if (!run?.metadata.deletionTimestamp || !isHeld(run)) return;
    const id = idOf(run);
    const { bytes } = await events.info(streamOf(id));
    await events.remove(streamOf(id));
    room.add(id.namespace, -bytes);
    const others = (run.metadata.finalizers ?? []).filter((name) => name !== RUN_FINALIZER);
    await setFinalizers(client, run, others).catch(unlessNotFound);
  }
  const queue = new WorkQueue(release, { name: 'workflow-run-finalizers', log, clock, registry });
  cache.onChange((key, run) => run?.metadata.deletionTimestamp && queue.add(key));
  return queue;
}
