import { arch, platform, release } from 'node:os';
import { events, fissionResources, functions, leases } from '@isomer/api';
import { listInstances } from '@isomer/platform-client/services';
import { errorCode } from '@isomer/service/errors';
import { findingsOf } from '../check/stages.ts';
import type { Session } from '../session.ts';
import { requestedKind } from '../target/choose.ts';
import type { Target } from '../target/target.ts';
import { platformVersion } from '../target/version.ts';
import type { Bundle } from './bundle.ts';
import { addPlatformWorkloads, addUserWorkloads } from './cluster.ts';
import { addObjects, seesAll } from './objects.ts';
import { addStandalone, hasRunBefore } from './standalone.ts';

const FROM_THE_API = 'checks, resources, workloads and events';
const MAX_NAMESPACES = 50;
/** A check that finds a service silent takes 30 s to say so. */
const CHECK_SECONDS = 90;

interface Facts {
  versions: Record<string, string | undefined>;
  /** Whose objects it has. */
  namespaces?: string;
}

async function apiVersion({ client }: Target, signal: AbortSignal): Promise<string> {
  const asked = client.request<{ gitVersion?: string }>({ method: 'GET', kind: functions, path: '/version', signal });
  const { gitVersion = 'unknown' } = await asked.catch((error: unknown) => {
    if (errorCode(error) !== 'FORBIDDEN' && errorCode(error) !== 'NOT_FOUND') throw error;
    return { gitVersion: undefined };
  });
  return gitVersion;
}

/** `namespace` is undefined for all of them. */
async function addResources(target: Target, bundle: Bundle, namespace: string | undefined): Promise<void> {
  const context = { ...target, bundle };
  const objects = await Promise.all(
    fissionResources.map((kind) => addObjects(context, `resources/${kind.plural}.yaml`, kind, { namespace })),
  );
  if (namespace && objects.flat().length === 0)
    bundle.omit(`the resources of ${namespace}`, 'None was found. Check the name that -n gives.');
  const inUse = objects.flat().flatMap(({ metadata }) => metadata.namespace ?? []);
  const namespaces = [...new Set([target.namespace, ...inUse])];
  const rest = namespaces.splice(MAX_NAMESPACES);
  if (rest.length > 0)
    bundle.omit(
      `the events and instances of ${rest.length} namespaces`,
      `A bundle has those of ${MAX_NAMESPACES}. Narrow it with -n.`,
    );
  await Promise.all([
    ...[...new Set([target.platformNamespace, ...namespaces])].map((namespace) =>
      addObjects(context, `events/${namespace}.yaml`, events, { namespace }),
    ),
    ...namespaces.map((namespace) =>
      bundle.add(`instances/${namespace}.json`, async (signal) =>
        bundle.json(await listInstances({ ...target, namespace }, signal)),
      ),
    ),
  ]);
}

async function addFromApi(session: Session, target: Target, bundle: Bundle, facts: Facts): Promise<void> {
  // Asked first, so that a server which is away costs one wait, and not one for each part.
  facts.versions.kubernetes = await bundle.read(FROM_THE_API, (signal) => apiVersion(target, signal));
  if (!facts.versions.kubernetes) return;
  const isWide =
    !session.chosenNamespace &&
    (await bundle.read('other namespaces', (signal) => seesAll(target.client, functions, signal)));
  const namespace = isWide ? undefined : target.namespace;
  facts.namespaces = namespace ?? '*';
  const context = { ...target, bundle };
  [facts.versions.server] = await Promise.all([
    bundle.read("the platform's version", () => platformVersion(session)),
    bundle.add('check.json', async () => bundle.json(await findingsOf(target, session.host.version)), CHECK_SECONDS),
    addResources(target, bundle, namespace),
    addObjects(context, 'workloads/platform/leases.yaml', leases, { namespace: target.platformNamespace }),
    target.kind === 'cluster' && addPlatformWorkloads(context),
    target.kind === 'cluster' && addUserWorkloads(context, namespace),
  ]);
}

/** Fills the bundle with whatever this user may read, of whatever still answers. */
export async function collect(session: Session, bundle: Bundle): Promise<void> {
  const { host, terminal, dataDirectory } = session;
  const asked = requestedKind(session.globals, host.variables);
  const takenAt = new Date().toISOString();
  const facts: Facts = {
    versions: { client: host.version, node: process.version, system: `${platform()} ${release()} ${arch()}` },
  };
  const target = await bundle.read(FROM_THE_API, () => session.target());
  if (target) terminal.progress(`Collecting from ${target.description}.`);
  if (target?.kind === 'cluster' && !asked && hasRunBefore(dataDirectory)) {
    terminal.progress(`For the stopped platform in ${dataDirectory}, add --target standalone.`);
  }
  await Promise.all([
    (target?.kind ?? asked) !== 'cluster' && addStandalone(bundle, dataDirectory),
    target && addFromApi(session, target, bundle, facts),
  ]);
  const omitted = bundle.omissions.sort((a, b) => a.part.localeCompare(b.part));
  const summary = { takenAt, target: target?.description, ...facts, files: bundle.files.toSorted(), omitted };
  bundle.write('summary.json', bundle.json(summary));
}
