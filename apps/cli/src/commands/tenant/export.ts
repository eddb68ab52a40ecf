import { existsSync } from 'node:fs';
import { mkdir, rename, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { namespaces, type Package, packages, tenantSettings } from '@isomer/api';
import { EXPORT_FORMAT } from '@isomer/protocol/tenant-api';
import { PlatformError } from '@isomer/service/errors';
import { exportArchives } from '../../export/archives.ts';
import { exportBilling } from '../../export/billing.ts';
import { exportResources, reappliable, writeManifests } from '../../export/resources.ts';
import { saveStoreData } from '../../export/store-data.ts';
import { command } from '../../framework/command.ts';
import { text } from '../../framework/flags.ts';
import { withScratchFile } from '../../input/scratch.ts';
import { serialize } from '../../output/formats.ts';
import { counted } from '../../output/wording.ts';
import { zipPrivately } from '../../output/zip.ts';
import { usageError } from '../../resources/shared-flags.ts';
import { unlessForbidden } from '../../target/refusals.ts';
import type { Target } from '../../target/target.ts';
import { requestExport } from '../../tenants/controller.ts';
import { namespaceOperand, tenantOf, tenantTarget } from '../../tenants/find.ts';

const sum = (counts: Record<string, number>) => Object.values(counts).reduce((a, b) => a + b, 0);

/** A mistyped name must not give an export that looks whole. Data may outlive its Namespace, so that is asked last. */
async function refuseUnknown({ client, namespace }: Target): Promise<void> {
  if ((await client.get(namespaces, { name: namespace }).then(Boolean, unlessForbidden)) !== false) return;
  throw new PlatformError('NOT_FOUND', `There is no namespace "${namespace}", and no data under that name.`, {
    hint: 'Check the name.',
  });
}

/** Fills the folder, and says in words what it holds. */
async function exportInto(target: Target, folder: string): Promise<string> {
  const { namespace, terminal } = target;
  const at = new Date().toISOString();
  await mkdir(folder, { mode: 0o700 });
  const tenant = await tenantOf(target).catch(unlessForbidden);
  if (tenant) await writeManifests(join(folder, 'tenant.yaml'), [reappliable(tenant)]);
  if (tenant && !tenantSettings(tenant).isSuspended) {
    terminal.progress(
      'The tenant is running, so its data may change meanwhile. Suspend it first for a copy of one moment.',
    );
  }
  const { records } = await saveStoreData(await requestExport(target), join(folder, 'store.ndjson'));
  const objects = await exportResources(target, folder);
  const archives = await exportArchives(target, (objects.get(packages.kind) ?? []) as Package[], folder);
  const resources = Object.fromEntries([...objects].map(([kind, some]) => [kind, some.length]));
  const billing = await exportBilling(target, folder);
  if (sum(resources) + archives.length + sum(records) + sum(billing ?? {}) === 0) await refuseUnknown(target);
  const manifest = { format: EXPORT_FORMAT, namespace, at, resources, archives, records, billing };
  await writeFile(join(folder, 'export.json'), await serialize(manifest, 'json'), { mode: 0o600 });
  return [
    counted(sum(resources), 'resource'),
    counted(archives.length, 'archive'),
    counted(records.state, 'key'),
    counted(records.event, 'event'),
    counted(records.message, 'message'),
    ...(billing ? [`${counted(billing.usageMonths, 'month')} of usage`, counted(billing.invoices, 'invoice')] : []),
  ].join(', ');
}

export const exportCommand = command({
  name: 'export',
  summary: "Copy a tenant's resources, Secrets, code, data, usage and invoices to a folder or a zip",
  details: 'It works after `tenant disable` too. The export appears only once it is whole.',
  examples: ['tenant export acme', 'tenant export acme -o acme.zip'],
  operands: namespaceOperand,
  flags: { output: text('path', 'a new folder, or a new .zip file (default: NAMESPACE-export)', { short: 'o' }) },
  async run(session, flags, operands) {
    const target = await tenantTarget(session, operands);
    const output = flags.output || `${target.namespace}-export`;
    const destination = resolve(output);
    if (existsSync(destination)) throw usageError(`${output} exists.`, 'Remove it, or give another --output.');
    const summary = await withScratchFile(async (folder) => {
      const held = await exportInto(target, folder);
      await rename(/\.zip$/i.test(destination) ? await zipPrivately(folder) : folder, destination);
      return held;
    }, destination);
    target.terminal.result(output);
    target.terminal.progress(`Exported ${summary}. The tenant's Secrets are in it, not encrypted.`);
  },
});
