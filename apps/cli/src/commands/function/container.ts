import { type FissionFunction, functionSettings, functions } from '@isomer/api';
import { command } from '../../framework/command.ts';
import { type Flag, integer, required, text, type Values } from '../../framework/flags.ts';
import { createAndReport, reportSaved } from '../../resources/commands.ts';
import { applySettings, containerSettingFlags } from '../../resources/function-flags.ts';
import { functionKind } from '../../resources/kinds.ts';
import {
  emitManifests,
  manifestFlags,
  specFlags,
  targetUnlessManifests,
  updateFunctionSpec,
  wantsSpec,
} from '../../resources/manifests.ts';
import { checkName } from '../../resources/names.ts';
import { warnOfMissingDestinations } from '../../resources/references.ts';
import { settleFunctions, settleRoutesTo } from '../../resources/settle.ts';
import { assignGiven, nameFlag, usageError } from '../../resources/shared-flags.ts';
import { update, validated } from '../../resources/store.ts';

function words(help: string): Flag<string[]> {
  return { placeholder: 'words', help: `${help}, split at spaces`, parse: (value) => value.split(' ').filter(Boolean) };
}

const containerFlags = {
  ...nameFlag('function'),
  image: text('image', 'the image, which has to serve HTTP'),
  port: integer('port', 'the port that it listens on (default: 8888)', { min: 1, max: 65_535 }),
  command: words("what replaces the image's entry point"),
  args: words("what replaces the image's arguments"),
  graceperiod: integer('seconds', 'how long a pod has to stop (default: 360)'),
  imagepullsecret: text('name', 'the Secret for pulling the image'),
  ...containerSettingFlags,
};

function newContainerFunction(name: string, namespace: string): FissionFunction {
  return {
    metadata: { name, namespace },
    spec: {
      environment: { name: '', namespace: '' },
      package: {},
      InvokeStrategy: {
        StrategyType: 'execution',
        ExecutionStrategy: { ExecutorType: 'container', MinScale: 1, MaxScale: 1, SpecializationTimeout: 120 },
      },
      functionTimeout: 60,
      idletimeout: 120,
      podspec: {
        containers: [{ name, ports: [{ name: 'http-env', containerPort: 8888 }] }],
        terminationGracePeriodSeconds: 360,
      },
    },
  };
}

/** Changes only what the flags name. */
function applyContainer(fn: FissionFunction, flags: Values<typeof containerFlags>): FissionFunction {
  const { podspec } = fn.spec;
  const { executorType } = functionSettings(fn);
  const [container] = podspec?.containers ?? [];
  if (executorType !== 'container' || !podspec || !container) {
    throw usageError(`Function "${flags.name}" is a ${executorType} function.`, 'Change it with `isomer fn update`.');
  }
  const { image, command, args, port, imagepullsecret: secret } = flags;
  assignGiven(container, { image, command, args });
  if (port) {
    const [first = { name: 'http-env' }, ...others] = container.ports ?? [];
    container.ports = [{ ...first, containerPort: port }, ...others];
  }
  assignGiven(podspec, { terminationGracePeriodSeconds: flags.graceperiod });
  if (secret !== undefined) podspec.imagePullSecrets = secret ? [{ name: secret }] : [];
  return validated(functions, applySettings(fn, flags));
}

export const runContainer = command({
  name: 'run-container',
  aliases: ['runc'],
  summary: 'Create a function from an image that serves HTTP (needs a cluster)',
  examples: [
    'fn run-container --name web --image nginxinc/nginx-unprivileged --port 8080',
    'fn run-container --name api --image example.com/api:2 --minscale 0 --maxscale 5 --secret db',
  ],
  flags: { ...containerFlags, image: required(containerFlags.image), ...manifestFlags },
  async run(session, flags) {
    checkName(flags.name);
    const target = await targetUnlessManifests(session, flags);
    const namespace = session.namespaceOn(target);
    const fn = applyContainer(newContainerFunction(flags.name, namespace), flags);
    if (!target) return emitManifests(session, flags, [fn]);
    const created = await createAndReport(target, functionKind, fn);
    await warnOfMissingDestinations(target, created);
    await settleFunctions(target, [created]);
    await settleRoutesTo(target, flags.name);
  },
});

export const updateContainer = command({
  name: 'update-container',
  aliases: ['updatec'],
  summary: "Change a container function's image or some of its settings",
  examples: ['fn update-container --name api --image example.com/api:3'],
  flags: { ...containerFlags, ...specFlags },
  async run(session, flags) {
    if (wantsSpec(flags)) return updateFunctionSpec(session, flags, (fn) => applyContainer(fn, flags));
    const target = await session.targetToChange();
    const saved = await update(target, functions, flags.name, (fn) => applyContainer(fn, flags));
    reportSaved(target, functionKind, saved);
    await warnOfMissingDestinations(target, saved.object);
    await settleFunctions(target, [saved.object]);
  },
});
