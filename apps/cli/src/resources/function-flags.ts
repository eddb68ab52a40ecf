import type { FissionFunction, Package } from '@isomer/api';
import { choice, integer, text, toggle, type Values } from '../framework/flags.ts';
import { applyVersioning, versioningFlags } from '../releases/versioning-flags.ts';
import { apiKeyFlag, applyApiKey } from './api-key-flag.ts';
import { applyInvocation, applySyncOnly, asyncFlags } from './async-flags.ts';
import { applyCompute, computeFlags } from './compute-flags.ts';
import { applyProvisioned, provisionedFlags } from './provisioned-flags.ts';
import { applyMetadata, assignGiven, commaList, metadataFlags, usageError } from './shared-flags.ts';
import { applyState, stateFlags } from './state-flags.ts';
import { applyTool, toolFlags } from './tool-flags.ts';
import { applyVariables, variableFlags } from './variable-flags.ts';

const callFlags = {
  fntimeout: integer('seconds', 'how long a call may take (default: 60)', { aliases: ['ft'], min: 1 }),
  idletimeout: integer('seconds', 'how long an idle instance is kept (default: 120)'),
  specializationtimeout: integer('seconds', 'how long the code may take to load (default: 120)', {
    aliases: ['st'],
    min: 120,
  }),
  concurrency: integer('count', 'the most instances (default: 500)', { aliases: ['con'], min: 1 }),
  requestsperpod: integer('count', 'the most calls at once in one instance (default: 1)', { aliases: ['rpp'], min: 1 }),
  onceonly: toggle('use a new instance for every call', { aliases: ['yolo'] }),
  retainpods: integer('count', 'instances to keep even when idle (default: 0)'),
};

const streamingFlags = {
  streaming: toggle('let a response outlast --fntimeout for as long as it keeps sending'),
  streamingprotocol: {
    ...choice(['auto', 'sse', 'chunked', 'websocket'], 'auto (default), sse, chunked or websocket'),
    placeholder: 'kind',
  },
  streamingidletimeout: integer('seconds', "a stream's longest silence (default: 60)"),
  streamingmaxduration: integer('seconds', "a stream's longest life; 0 for no limit (default: 0)"),
};

const replicaFlags = {
  minscale: integer('count', 'the fewest instances, except with poolmgr (default: 1)'),
  maxscale: integer('count', 'the most instances, except with poolmgr (default: --minscale)', { min: 1 }),
  targetcpu: integer('percent', 'the CPU use to scale at, except with poolmgr', { min: 1, max: 100 }),
};

const scaleFlags = {
  executortype: { ...choice(['poolmgr', 'newdeploy'], 'poolmgr (default) or newdeploy'), placeholder: 'type' },
  ...replicaFlags,
};

/** What `deploy`, `fn create` and `fn update` can all set. */
export const settingFlags = {
  entrypoint: text('file.export', 'the function to call (default: the main export)', { aliases: ['entry'] }),
  ...variableFlags,
  ...callFlags,
  ...streamingFlags,
  ...computeFlags,
  ...scaleFlags,
  ...provisionedFlags,
  ...stateFlags,
  ...versioningFlags,
  ...asyncFlags,
  ...apiKeyFlag,
  ...toolFlags,
  ...metadataFlags,
};

/** The part of those that means something for a container function. */
export const containerSettingFlags = {
  ...variableFlags,
  secret: commaList(text('name', 'take variables from all keys of a Secret')),
  configmap: commaList(text('name', 'take variables from all keys of a ConfigMap')),
  fntimeout: callFlags.fntimeout,
  idletimeout: callFlags.idletimeout,
  ...computeFlags,
  ...replicaFlags,
  ...versioningFlags,
  ...asyncFlags,
  ...apiKeyFlag,
  ...metadataFlags,
};

type Spec = FissionFunction['spec'];

/** A function with Fission's defaults. */
export function newFunction(name: string, namespace: string): FissionFunction {
  return {
    metadata: { name, namespace },
    spec: {
      environment: { namespace },
      package: {},
      InvokeStrategy: {
        StrategyType: 'execution',
        ExecutionStrategy: { ExecutorType: 'poolmgr', SpecializationTimeout: 120 },
      },
      functionTimeout: 60,
      idletimeout: 120,
      concurrency: 500,
      requestsPerPod: 1,
    },
  };
}

export function setPackage({ spec }: FissionFunction, { metadata, spec: { environment } }: Package): void {
  const { name, namespace = '' } = metadata;
  spec.environment = { name: environment.name, namespace };
  if (spec.package.packageref?.name !== name) spec.package.packageref = { name, namespace };
}

function applyStreaming(spec: Spec, flags: Values<typeof streamingFlags>): void {
  const given = {
    protocol: flags.streamingprotocol,
    idleTimeoutSeconds: flags.streamingidletimeout,
    maxDurationSeconds: flags.streamingmaxduration,
  };
  const tuned = Object.values(given).some((value) => value !== undefined);
  if (flags.streaming === false) delete spec.streaming;
  else if (flags.streaming || tuned) spec.streaming = assignGiven(spec.streaming ?? { protocol: 'auto' }, given);
  const { idleTimeoutSeconds: idle, maxDurationSeconds: longest } = spec.streaming ?? {};
  if (tuned && idle && longest && longest < idle) {
    throw usageError(`--streamingmaxduration (${longest}) is below --streamingidletimeout (${idle}).`, 'Raise it.');
  }
}

function applyScale({ InvokeStrategy: invoke }: Spec, flags: Values<typeof scaleFlags & typeof callFlags>): void {
  const { executortype, minscale, maxscale, targetcpu } = flags;
  const strategy = invoke.ExecutionStrategy ?? {};
  invoke.ExecutionStrategy = strategy;
  const becomesDeployment = executortype === 'newdeploy' && strategy.ExecutorType !== 'newdeploy';
  assignGiven(strategy, { ExecutorType: executortype, SpecializationTimeout: flags.specializationtimeout });
  if (!becomesDeployment && (minscale ?? maxscale ?? targetcpu) === undefined) return;
  if ((strategy.ExecutorType || 'poolmgr') === 'poolmgr') {
    const hint = 'Add --executortype newdeploy, or use --concurrency and --retainpods.';
    throw usageError('--minscale, --maxscale and --targetcpu do not apply to a poolmgr function.', hint);
  }
  strategy.MinScale = minscale ?? (becomesDeployment ? 1 : (strategy.MinScale ?? 0));
  strategy.MaxScale = maxscale ?? Math.max(strategy.MaxScale ?? 0, strategy.MinScale, 1);
  if (strategy.MaxScale < strategy.MinScale) {
    throw usageError(`--maxscale (${strategy.MaxScale}) is below --minscale (${strategy.MinScale}).`, 'Raise it.');
  }
  if (targetcpu === undefined) return;
  const cpu = {
    type: 'Resource',
    resource: { name: 'cpu', target: { type: 'Utilization', averageUtilization: targetcpu } },
  };
  const others = strategy.hpaMetrics?.filter(({ resource }) => Object(resource).name !== 'cpu');
  strategy.hpaMetrics = [...(others ?? []), cpu];
}

/** Changes only what the flags name. */
export function applySettings(fn: FissionFunction, given: Partial<Values<typeof settingFlags>>): FissionFunction {
  const flags = given as Values<typeof settingFlags>;
  const { spec } = fn;
  assignGiven(spec.package, { functionName: flags.entrypoint });
  assignGiven(spec, {
    functionTimeout: flags.fntimeout,
    idletimeout: flags.idletimeout,
    concurrency: flags.concurrency,
    requestsPerPod: flags.requestsperpod ?? (flags.onceonly ? 1 : undefined),
    onceOnly: flags.onceonly,
    retainPods: flags.retainpods,
  });
  applyStreaming(spec, flags);
  applyScale(spec, flags);
  applyProvisioned(spec, flags);
  applyCompute(spec, flags);
  applyVariables(fn, flags);
  applyState(spec, flags);
  applyVersioning(spec, flags);
  applyInvocation(spec, flags);
  applyMetadata(fn, flags);
  applySyncOnly(fn, flags);
  applyApiKey(fn, flags);
  applyTool(spec, flags);
  return fn;
}
