import { type FissionFunction, functions, type KubeObject, packages, secrets } from '@isomer/api';
import { readyFor, wasRead } from '@isomer/protocol/observed-inputs';
import { badRequest, WhiskError } from '../http/errors.ts';
import type { Services } from '../services.ts';
import { ENTITY_LABELS, sharedSecretName } from './mapping.ts';
import { resourceName } from './names.ts';

export const MAX_BUILD_WAIT_MS = 300_000;
const PAUSE_MS = { first: 10, longest: 500 };
const QUOTED_LOG_CHARACTERS = 2000;

async function poll<T>(
  { clock, signal }: Services,
  limitMs: number,
  look: () => Promise<T | undefined>,
): Promise<T | undefined> {
  const deadline = clock.now() + limitMs;
  for (let pause = PAUSE_MS.first; ; pause = Math.min(pause * 1.5, PAUSE_MS.longest)) {
    const found = await look();
    if (found !== undefined || clock.now() >= deadline) return found;
    await clock.sleep(pause, signal);
  }
}

/** Whether the executor has moved the Function's calls to its present spec in time, or nothing is left to move. */
export async function isTakenUp(services: Services, { metadata }: KubeObject): Promise<boolean> {
  const seconds = services.settings.OPENWHISK_READY_SECONDS;
  if (seconds === 0) return true;
  const verdict = await poll(services, seconds * 1000, async () => {
    const fn = await services.client.get(functions, metadata);
    return fn ? readyFor(fn) : 'deleted';
  });
  return verdict !== undefined;
}

/** The action moves to its new code only once that is built, so a failure leaves it as it was. */
export async function awaitBuild(services: Services, { metadata }: KubeObject): Promise<void> {
  const status = await poll(services, MAX_BUILD_WAIT_MS, async () => {
    const now = (await services.client.get(packages, metadata))?.status;
    return now?.buildstatus === 'succeeded' || now?.buildstatus === 'failed' ? now : undefined;
  });
  const advice = 'Put them into the zip instead.';
  if (!status)
    throw new WhiskError(
      503,
      `The action's dependencies were not installed within ${MAX_BUILD_WAIT_MS / 1000} s. ${advice}`,
    );
  if (status.buildstatus === 'failed')
    throw badRequest(
      `The action's dependencies cannot be installed:\n${status.buildlog?.slice(-QUOTED_LOG_CHARACTERS)}`,
    );
}

/** Whether, in time, the actions of a package run with what its shared Secret now holds. */
export async function awaitSharedParameters(services: Services, namespace: string, pkg: string): Promise<boolean> {
  const { client, catalog, settings } = services;
  if (settings.OPENWHISK_READY_SECONDS === 0) return true;
  const input = { kind: 'Secret', name: sharedSecretName(pkg) } as const;
  const version = (await client.get(secrets, { namespace, name: input.name }))?.metadata.resourceVersion;
  const hasRead = (fn: FissionFunction, least: string) => readyFor(fn, [{ ...input, version: least }]) !== undefined;
  // A missing Secret has the version 0.
  const isCurrent = (fn: FissionFunction) =>
    !wasRead(fn, input) || (version ? hasRead(fn, version) : !hasRead(fn, '1'));
  const labelSelector = `${ENTITY_LABELS.parent}=${resourceName(pkg)}`;
  const verdict = await poll(services, settings.OPENWHISK_READY_SECONDS * 1000, async () =>
    (await catalog.scanner.collect([functions], { namespace, labelSelector }, isCurrent)).every(Boolean)
      ? true
      : undefined,
  );
  return verdict !== undefined;
}
