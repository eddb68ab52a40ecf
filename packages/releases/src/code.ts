// Which code a function has now, and whether it can be fixed for good.
import type { FissionFunction, Package } from '@isomer/api';
import { findCondition } from '@isomer/k8s-conditions';
import { hasPayload } from '@isomer/protocol/builds';
import { digestOf, isDigest } from '@isomer/protocol/versions';
import { PlatformError } from '@isomer/service/errors';

/** Until a build ends, `spec.deployment` is the code from before it. */
function refuseUnbuilt({ metadata: { name, generation }, spec, status }: Package): void {
  if (!hasPayload(spec.source)) return;
  const { observedGeneration = generation } = findCondition(status?.conditions, 'BuildSucceeded') ?? {};
  const state = observedGeneration === generation ? status?.buildstatus : 'pending';
  if (state === 'succeeded' || state === 'none') return;
  const hint = `See \`isomer pkg info ${name}\`.`;
  if (state === 'failed') throw new PlatformError('BUILD_FAILED', `The build of package "${name}" failed.`, { hint });
  throw new PlatformError('BUILD_PENDING', `Package "${name}" is not built yet.`, { hint });
}

export function packageDigest(pkg: Package): string {
  refuseUnbuilt(pkg);
  const { name } = pkg.metadata;
  const { deployment } = pkg.spec;
  if (!deployment || !hasPayload(deployment)) {
    const hint = `Give it some with \`isomer pkg update ${name} --code FILE\`.`;
    throw new PlatformError('NO_CODE', `Package "${name}" has no code that is ready to run.`, { hint });
  }
  const digest = digestOf(deployment);
  if (isDigest(digest)) return digest;
  const [what, fix] = deployment.oci?.image
    ? ['an image without a digest', '--oci IMAGE@sha256:DIGEST']
    : ['a URL without a checksum', '--deploy URL'];
  throw new PlatformError('CODE_NOT_PINNED', `Package "${name}" names ${what}, so its code could change.`, {
    hint: `Pin it with \`isomer pkg update ${name} ${fix}\`.`,
  });
}

/** For a function whose code is its own image. */
export function imageDigest({ metadata: { name }, spec }: FissionFunction): string {
  const containers = spec.podspec?.containers ?? [];
  const image = (containers.find((container) => container.name === name) ?? containers[0])?.image;
  if (!image) throw new PlatformError('NO_CODE', `Function "${name}" has neither a package nor an image.`);
  const [, digest = ''] = image.split('@');
  if (isDigest(digest)) return digest;
  throw new PlatformError('CODE_NOT_PINNED', `The image of function "${name}" has no digest, so it could change.`, {
    hint: `Pin it with \`isomer fn update-container ${name} --image IMAGE@sha256:DIGEST\`.`,
  });
}
