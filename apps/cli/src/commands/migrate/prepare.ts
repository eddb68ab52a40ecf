import { join } from 'node:path';
import { environments, namespaces, type Tenant } from '@isomer/api';
import { credentialWriter, newAuth } from '@isomer/openwhisk/credentials';
import { ENTITY_ANNOTATIONS, environmentFor } from '@isomer/openwhisk/migrate';
import { hasBuilder } from '@isomer/protocol/builds';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { node } from '../../deploy/node.ts';
import { withBuilder } from '../../deploy/objects.ts';
import { python } from '../../deploy/python.ts';
import { command } from '../../framework/command.ts';
import { toggle } from '../../framework/flags.ts';
import { DEFAULT_FOLDER, SECRET_SPECS } from '../../migrate/layout.ts';
import { type Prepared, readPrepared } from '../../migrate/prepared.ts';
import { counted } from '../../output/wording.ts';
import { save } from '../../resources/store.ts';
import type { Target } from '../../target/target.ts';
import { tenantOf } from '../../tenants/find.ts';
import { awaitCondition, saveTenant } from '../../tenants/write.ts';
import { applyOnce } from '../spec/apply.ts';

const READY_WAIT_MS = 60_000;
const RUNTIMES = { node, python };

/** Its keys would open a namespace that only happens to have the same name. */
async function refuseStranger(target: Target, { name, namespace }: Prepared): Promise<void> {
  const present = await tenantOf(target);
  if (present?.metadata.annotations?.[ENTITY_ANNOTATIONS.name] === name) return;
  if (!present && !(await target.client.get(namespaces, { name: namespace }))) return;
  throw new PlatformError('NOT_OWNED', `Namespace "${namespace}" exists, and was not made for OpenWhisk's "${name}".`, {
    hint: 'If it is the same customer, add --allowconflicts. Otherwise migrate that one with --only and -n. Nothing was changed.',
  });
}

async function prepareTenant(target: Target, name: string, wanted: Tenant): Promise<void> {
  const own = (await tenantOf(target))?.metadata.name ?? wanted.metadata.name;
  const { change } = await saveTenant(target, own, (current) => {
    const { metadata, spec } = current ?? wanted;
    const quotas = { ...spec.quotas, ...wanted.spec.quotas };
    return {
      ...current,
      metadata: { ...metadata, annotations: { ...metadata.annotations, [ENTITY_ANNOTATIONS.name]: name } },
      spec: { ...spec, ...wanted.spec, ...(Object.keys(quotas).length > 0 && { quotas }) },
    };
  });
  target.terminal.result(`tenant '${own}' ${change}`);
  await awaitCondition(target, own, { type: 'Ready', status: 'True' }, READY_WAIT_MS);
}

async function prepareEnvironments(target: Target, prepared: Prepared): Promise<void> {
  for (const language of ['node', 'python'] as const) {
    const [need, runtime] = [prepared.environments[language], RUNTIMES[language]];
    if (!need) continue;
    const { change } = await save(target, environments, language, async (current) => {
      const environment = current ?? environmentFor(target.namespace, language, await runtime.image(target));
      return need.builds && !hasBuilder(environment)
        ? withBuilder(environment, await runtime.builderImage(target))
        : environment;
    });
    if (change !== 'unchanged') target.terminal.result(`Environment ${target.namespace}/${language} ${change}`);
  }
}

async function prepareKeys({ client, platformNamespace: home, terminal }: Target, all: Prepared[]): Promise<void> {
  const credentials = await credentialWriter(client, home);
  for (const { name, namespace, keys, tenant } of all) {
    // Only a key ties the two names together, and web actions and feeds need the tie.
    const isTied = keys.length > 0 || tenant?.spec.suspended || (await credentials.opens(namespace));
    for (const auth of isTied ? keys : [newAuth()]) await credentials.save({ auth, name, namespace });
    if (keys.length > 0) terminal.result(`${counted(keys.length, 'key')} of ${name} imported`);
    if (!isTied)
      terminal.note(
        `The source has no key for ${name}. Make one for wsk with \`isomer openwhisk key create -n ${namespace}\`.`,
      );
  }
}

export const prepare = command({
  name: 'prepare',
  summary: "Create a migration's tenants, environments, keys and Secrets",
  details:
    'These are secret, or depend on the platform. Run it before `spec apply`, and again after each new migration.',
  examples: ['migrate prepare', 'migrate prepare ./from-openwhisk'],
  operands: { '[folder]': `what \`migrate openwhisk\` wrote (default: ${DEFAULT_FOLDER})` },
  flags: { allowconflicts: toggle('use namespaces and Secrets of the same names that this migration did not make') },
  async run(session, { allowconflicts }, [folder = DEFAULT_FOLDER]) {
    const all = await readPrepared(folder, session.terminal);
    const platform = await session.platformToChange();
    const targetOf = ({ namespace }: Prepared) => ({ ...platform, namespace });
    for (const one of all) if (one.tenant && !allowconflicts) await refuseStranger(targetOf(one), one);
    for (const one of all) {
      if (one.tenant) await prepareTenant(targetOf(one), one.name, one.tenant);
      await prepareEnvironments(targetOf(one), one);
    }
    await prepareKeys(platform, all).catch((error: unknown) => {
      if (errorCode(error) !== 'FORBIDDEN') throw error;
      session.terminal.warn('You may not import keys, so wsk reaches nothing until an administrator runs this.');
    });
    await applyOnce(platform, { specdir: join(folder, SECRET_SPECS), allowconflicts });
  },
});
