import type { KubeObject, Resource } from '@isomer/api';
import { objectPath, type Tenancy, withQuery } from '@isomer/controller';
import { deployments, pods, services } from '@isomer/controller/cluster-kinds';
import { BUILD_PORT, BUILDER_CONTAINER, BUILDER_LABEL, PACKAGES_FOLDER } from '@isomer/protocol/builder-pod';
import { FETCHER_PORT } from '@isomer/protocol/fetcher';
import type { StorageClient } from '@isomer/protocol/storage';
import { describeError, errorCode } from '@isomer/service';
import type { BuildJob, OpenDriver } from '../driver.ts';
import { Claims } from './claims.ts';
import { OWNER_LABEL } from './objects.ts';
import { PodClient } from './pod-client.ts';
import { Spares, type SparesOptions } from './spares.ts';
import { buildIn, clearScratch } from './steps.ts';

export interface PodDriverOptions extends Omit<SparesOptions, 'tenancy'> {
  storage: StorageClient;
}

const WORKLOAD_KINDS: Resource<KubeObject>[] = [deployments, services];
const PORTS = { builder: BUILD_PORT, fetcher: FETCHER_PORT };
/** A connection breaks before the pod's status says why, which a busy kubelet writes once every container has ended. */
const VERDICT_MS = 30_000;

/** Fission's builders would run for ever, and answer to the same labels as ours. */
async function clearFissionBuilders({ client, log }: PodDriverOptions, tenancy: Tenancy): Promise<void> {
  const labelSelector = `owner=${OWNER_LABEL.owner},envName,envResourceVersion,!${BUILDER_LABEL}`;
  try {
    for (const kind of WORKLOAD_KINDS) {
      for (const { metadata } of await client.list(kind, { labelSelector, metadataOnly: true }))
        if (tenancy.serves(metadata.namespace)) await client.delete(kind, metadata);
    }
  } catch (error) {
    log.warn({ error: describeError(error) }, "cannot remove Fission's builders");
  }
}

/** Runs each build in a pod of its own, which is removed when the build ends. */
export function podDriver(options: PodDriverOptions): OpenDriver {
  const { client, storage, clock } = options;
  return async ({ tenancy, signal: term }) => {
    await clearScratch();
    const spares = new Spares({ ...options, tenancy });
    const claims = new Claims(spares, options);
    const close = async () => void (await Promise.all([spares.stop(), claims.stop()]));
    try {
      await Promise.all([spares.start(term), claims.start(term), clearFissionBuilders(options, tenancy)]);
    } catch (error) {
      await close();
      throw error;
    }

    async function build(job: BuildJob) {
      const { pod, lost, release } = await claims.take(job.environment, job.signal);
      const { namespace, name } = pod.metadata;
      const ended = AbortSignal.any([job.signal, lost]);
      const path = withQuery(`${objectPath(pods, namespace, name)}/log`, {
        container: BUILDER_CONTAINER,
        follow: true,
      });
      const site = {
        pod: new PodClient({ host: pod.status?.podIP ?? '', ports: PORTS }, spares.keysOf(namespace), ended),
        packagesFolder: PACKAGES_FOLDER,
        openLog: (signal: AbortSignal) => client.stream({ method: 'GET', kind: pods, path, accept: '*/*', signal }),
        storage,
        clock,
      };
      try {
        return await buildIn(site, job);
      } catch (error) {
        if (errorCode(error) === 'BUILDER_UNAVAILABLE') await clock.sleep(VERDICT_MS, ended).catch(() => {});
        throw ended.aborted ? ended.reason : error;
      } finally {
        release();
      }
    }

    return { build, close };
  };
}
