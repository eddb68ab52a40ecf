import { type Package, packages, type Stored } from '@isomer/api';
import { type KubeClient, writeConditions } from '@isomer/controller';
import { buildConditions, hasPayload } from '@isomer/protocol/builds';

/** The status of a Package with source is the builder's to write. */
export async function writePackageStatus(client: KubeClient, pkg: Stored<Package>): Promise<void> {
  if (hasPayload(pkg.spec.source)) return;
  const [buildstatus, message] = hasPayload(pkg.spec.deployment)
    ? (['none', 'The package needs no build.'] as const)
    : (['failed', 'Give the package a source or a deployment archive.'] as const);
  await writeConditions(client, packages, pkg, buildConditions(buildstatus, message), { buildstatus, buildlog: null });
}
