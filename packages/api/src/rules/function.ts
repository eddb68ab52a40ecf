import { type Problems, problem } from '../problem.ts';
import type { Destination, FissionFunction, FunctionSpec } from '../shapes/function.ts';
import type { ObjectMeta } from '../shapes/metadata.ts';
import { parseDuration } from '../units.ts';
import { duration, functionReferenceRules, isSet, label, oneOf, retryRules, sameNamespace } from './common.ts';
import { topicRules } from './event-triggers.ts';
import { envFromRules, envRules, mountRules } from './function-inputs.ts';
import { inputSafety, podSafety } from './pod-safety.ts';

const MAX_ASYNC_AGE_MS = 7 * 24 * 3_600_000;

function* strategyRules(field: string, strategy: FunctionSpec['InvokeStrategy']): Problems {
  yield* oneOf(`${field}.StrategyType`, strategy.StrategyType, ['', 'execution']);
  const at = `${field}.ExecutionStrategy`;
  const { ExecutorType, MinScale = 0, MaxScale = 0, TargetCPUPercent = 0 } = strategy.ExecutionStrategy ?? {};
  if (ExecutorType) yield* oneOf(`${at}.ExecutorType`, ExecutorType, ['poolmgr', 'newdeploy', 'container']);
  if (ExecutorType !== 'newdeploy' && ExecutorType !== 'container') return;
  if (MinScale < 0) yield problem(`${at}.MinScale`, 'must be at least 0');
  if (MaxScale < 1) yield problem(`${at}.MaxScale`, `must be at least 1 for a ${ExecutorType} function`);
  else if (MaxScale < MinScale) yield problem(`${at}.MaxScale`, `must be at least MinScale, which is ${MinScale}`);
  if (TargetCPUPercent < 0 || TargetCPUPercent > 100) yield problem(`${at}.TargetCPUPercent`, 'must be from 0 to 100');
}

function* executorRules(field: string, spec: FunctionSpec): Problems {
  const executor = spec.InvokeStrategy.ExecutionStrategy?.ExecutorType || 'poolmgr';
  if (spec.provisionedConcurrency && executor !== 'poolmgr') {
    yield problem(`${field}.provisionedConcurrency`, 'is for poolmgr functions only; use MinScale instead');
  }
  if (executor !== 'container') return;
  if (!spec.podspec) yield problem(`${field}.podspec`, 'is required for a container function; give its image and port');
  if (isSet(spec.envFrom) && (isSet(spec.secrets) || isSet(spec.configmaps))) {
    yield problem(
      `${field}.envFrom`,
      'cannot go with secrets or configmaps in a container function; move those into it',
    );
  }
}

function* destinationRules(field: string, destination: Destination | undefined): Problems {
  if (!destination) return;
  const { function: target, topic } = destination;
  if (Boolean(target) === Boolean(topic)) yield problem(field, 'must have exactly one of function and topic');
  if (target) {
    if (target.type !== 'name')
      yield problem(`${field}.function.type`, 'must be "name"; only HTTP triggers take weights');
    yield* functionReferenceRules(`${field}.function`, target);
  }
  if (topic) {
    yield* oneOf(`${field}.topic.messageQueueType`, topic.messageQueueType, ['statestore', 'kafka']);
    yield* topicRules(`${field}.topic.topic`, topic.topic, topic.messageQueueType);
  }
}

function* invocationRules(field: string, invocation: FunctionSpec['invocation'] = {}): Problems {
  yield* retryRules(`${field}.retry`, invocation.retry, 3);
  yield* duration(`${field}.maxAge`, invocation.maxAge, 'positive');
  if ((parseDuration(invocation.maxAge ?? '') ?? 0) > MAX_ASYNC_AGE_MS) {
    yield problem(`${field}.maxAge`, 'must be at most "168h", which is 7 days');
  }
  yield* destinationRules(`${field}.onSuccess`, invocation.onSuccess);
  yield* destinationRules(`${field}.onFailure`, invocation.onFailure);
}

/** Also holds for the snapshot in a FunctionVersion. */
export function* functionSpecRules(field: string, spec: FunctionSpec, owner: ObjectMeta): Problems {
  yield* sameNamespace(`${field}.environment.namespace`, spec.environment.namespace, owner);
  yield* sameNamespace(`${field}.package.packageref.namespace`, spec.package.packageref?.namespace, owner);
  yield* mountRules(`${field}.secrets`, spec.secrets ?? [], owner);
  yield* mountRules(`${field}.configmaps`, spec.configmaps ?? [], owner);
  yield* envRules(`${field}.env`, spec.env ?? []);
  yield* envFromRules(`${field}.envFrom`, spec.envFrom ?? []);
  yield* strategyRules(`${field}.InvokeStrategy`, spec.InvokeStrategy);
  yield* executorRules(field, spec);
  yield* inputSafety(field, spec);
  yield* podSafety(`${field}.podspec`, spec.podspec);
  yield* invocationRules(`${field}.invocation`, spec.invocation);
  yield* duration(`${field}.state.defaultTTL`, spec.state?.defaultTTL, 'zero');
  if (spec.state?.sticky?.name === '')
    yield problem(`${field}.state.sticky.name`, 'must name a header or query parameter');
  if (spec.tool?.alias) yield* label(`${field}.tool.alias`, spec.tool.alias);
  for (const [index, window] of (spec.provisionedConcurrency?.windows ?? []).entries()) {
    yield* duration(`${field}.provisionedConcurrency.windows[${index}].duration`, window.duration, 'positive');
  }
}

export function functionRules({ metadata, spec }: FissionFunction): Problems {
  return functionSpecRules('spec', spec, metadata);
}
