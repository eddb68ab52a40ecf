import { type Environment, environments } from '@isomer/api';
import { listInstances } from '@isomer/platform-client/services';
import { command, type Group } from '../framework/command.ts';
import { choice, integer, pairs, required, text, toggle, type Values } from '../framework/flags.ts';
import { outputFlag } from '../output/formats.ts';
import { printInstances } from '../output/instances.ts';
import { refuseIfVersionsRunIn } from '../releases/notices.ts';
import { createAndReport, deleteCommand, getCommand, listCommand, reportSaved } from '../resources/commands.ts';
import { applyCompute, computeFlags } from '../resources/compute-flags.ts';
import { environmentKind } from '../resources/kinds.ts';
import { emitManifests, manifestFlags, targetUnlessManifests } from '../resources/manifests.ts';
import { refuseIfUsed, usersOf } from '../resources/references.ts';
import { settleFunctions } from '../resources/settle.ts';
import { applyMetadata, assignGiven, metadataFlags, nameFlag } from '../resources/shared-flags.ts';
import { mustFind, update, validated } from '../resources/store.ts';
import { mergeByName } from '../resources/variable-flags.ts';
import { impactCommand } from './environment-impact.ts';

const named = nameFlag('environment');

const settingFlags = {
  image: text('image', "the runtime's image; in standalone its name selects the runtime, as in …/node-env"),
  poolsize: integer('count', 'instances kept warm, from version 3 on (default: 3)'),
  builder: text('image', "the builder's image; in standalone its name selects the builder, as in …/node-builder"),
  buildcmd: text('command', "the builder's command (default: build)"),
  graceperiod: integer('seconds', 'how long an instance has to stop (default: 90)', { aliases: ['period'] }),
  imagepullsecret: text('name', 'the Secret for pulling the images'),
  keeparchive: toggle('do not unzip packages'),
  externalnetwork: toggle('with Istio, allow access to the outside network'),
  'runtime-env': pairs("a variable for the runtime's container"),
  'builder-env': pairs("a variable for the builder's container"),
  ...computeFlags,
  ...metadataFlags,
};

type Part = Pick<Environment['spec']['runtime'], 'container'>;

function setVariables(part: Part, containerName: string, variables: [string, string][] | undefined): void {
  if (!variables) return;
  const added = variables.map(([name, value]) => ({ name, value }));
  part.container = { name: containerName, ...part.container, env: mergeByName(part.container?.env, added) };
}

function applySettings(env: Environment, flags: Values<typeof settingFlags>): Environment {
  const { spec } = env;
  assignGiven(spec, {
    poolsize: flags.poolsize,
    terminationGracePeriod: flags.graceperiod,
    imagepullsecret: flags.imagepullsecret,
    keeparchive: flags.keeparchive,
    allowAccessToExternalNetwork: flags.externalnetwork,
  });
  assignGiven(spec.runtime, { image: flags.image });
  setVariables(spec.runtime, env.metadata.name, flags['runtime-env']);
  if ((flags.builder ?? flags.buildcmd ?? flags['builder-env']) !== undefined) {
    const buildCommand = flags.buildcmd ?? (spec.builder?.command || 'build');
    spec.builder = assignGiven(spec.builder ?? {}, { image: flags.builder, command: buildCommand });
    setVariables(spec.builder, 'builder', flags['builder-env']);
  }
  applyCompute(spec, flags);
  applyMetadata(env, flags);
  return env;
}

const createCommand = command({
  name: 'create',
  summary: 'Create an environment',
  examples: [
    'env create --name node --image ghcr.io/fission/node-env',
    'env create --name python --image ghcr.io/fission/python-env --builder ghcr.io/fission/python-builder',
    'env create --name big --image ghcr.io/fission/node-env --maxmemory 1024 --dry',
  ],
  flags: {
    ...named,
    ...settingFlags,
    image: required(settingFlags.image),
    version: integer('1|2|3', "the runtime's interface; 1 takes single files only (default: 3)", { min: 1, max: 3 }),
    ...manifestFlags,
  },
  async run(session, flags) {
    const { name, image, version = 3 } = flags;
    const target = await targetUnlessManifests(session, flags);
    const metadata = { name, namespace: session.namespaceOn(target) };
    const defaults = { metadata, spec: { version, runtime: { image }, poolsize: 3, terminationGracePeriod: 90 } };
    const env = validated(environments, applySettings(defaults, flags));
    if (version < 3 && flags.poolsize !== undefined) session.terminal.warn('--poolsize counts only with --version 3.');
    if (!target) return emitManifests(session, flags, [env]);
    await createAndReport(target, environmentKind, env);
    await settleFunctions(target, await usersOf(target, 'Environment', name));
  },
});

const updateCommand = command({
  name: 'update',
  summary: "Change some of an environment's settings",
  examples: ['env update --name node --poolsize 5', 'env update --name node --runtime-env TZ=UTC'],
  flags: { ...named, ...settingFlags },
  async run(session, flags) {
    const target = await session.targetToChange();
    reportSaved(
      target,
      environmentKind,
      await update(target, environments, flags.name, (env) => applySettings(env, flags)),
    );
    await settleFunctions(target, await usersOf(target, 'Environment', flags.name));
  },
});

const pods = command({
  name: 'pods',
  aliases: ['pod', 'po'],
  summary: "List an environment's instances, spare ones included",
  examples: ['env pods --name node'],
  flags: { ...named, executortype: choice(['poolmgr', 'newdeploy'], 'only instances of this type'), ...outputFlag },
  async run(session, { name, executortype, output }) {
    const target = await session.target();
    await mustFind(target, environments, name);
    const instances = (await listInstances(target)).filter(
      ({ environment, executorType }) => environment === name && executorType === (executortype ?? executorType),
    );
    await printInstances(session.terminal, output, instances);
  },
});

export const environment: Group = {
  commands: [
    createCommand,
    updateCommand,
    getCommand(environmentKind),
    listCommand(environmentKind),
    deleteCommand(environmentKind, {
      flags: { force: toggle('delete it even if functions use it', { short: 'f' }) },
      async before(target, name, { force }) {
        if (force) return;
        refuseIfUsed('Environment', name, await usersOf(target, 'Environment', name), 'delete');
        await refuseIfVersionsRunIn(target, name);
      },
    }),
    pods,
    impactCommand,
  ],
};
