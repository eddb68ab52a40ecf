import { RESERVED_PREFIXES, RESERVED_VARIABLES } from '../../src/names.ts';
import { BAD_MOUNT_PATH, MOUNT_PATH_ADVICE, VARIABLE_ADVICE, VARIABLE_NAME } from '../../src/rules/function-inputs.ts';
import { INPUTS } from '../../src/rules/pod-safety.ts';
import {
  duration,
  functionReferenceRules,
  label,
  length,
  noRepeats,
  oneOf,
  retryRules,
  sameNamespace,
  topicRules,
} from './common.ts';
import { compile } from './pod-safety.ts';
import { Field, ifPresent, ifSet, literal, matches, type Rule, when } from './rule.ts';

const hasReservedPrefix = (text: string) => `${literal(RESERVED_PREFIXES)}.exists(prefix, ${text}.startsWith(prefix))`;

function variableRules(variable: Field): Rule[] {
  const [name, from] = [variable.at('name'), variable.at('valueFrom')];
  const sources = [from.at('secretKeyRef'), from.at('configMapKeyRef')];
  const reserved = [...RESERVED_PREFIXES.map((prefix) => `${prefix}*`), ...RESERVED_VARIABLES].join(', ');
  return [
    name.must(matches(name.text, VARIABLE_NAME), VARIABLE_ADVICE),
    name.must(
      `!(${name.text} in ${literal([...RESERVED_VARIABLES])} || ${hasReservedPrefix(name.text)})`,
      `is reserved for the platform; choose a name other than ${reserved}`,
    ),
    ifPresent(
      from,
      variable.must(variable.at('value').isUnset, 'has both value and valueFrom; keep one'),
      from.must(
        `${from.value}.filter(key, ${from.value}[key] != null) in [["secretKeyRef"], ["configMapKeyRef"]]`,
        'must have exactly one of secretKeyRef and configMapKeyRef',
      ),
      from.must(
        sources.map((source) => `(${source.at('name').isSet} && ${source.at('key').isSet})`).join(' || '),
        'must give the name of the object and one of its keys',
      ),
    ),
  ].flat();
}

function variableSourceRules(source: Field): Rule[] {
  const [secret, configMap, prefix] = [source.at('secretRef'), source.at('configMapRef'), source.at('prefix')];
  return [
    source.must(
      `(${secret.isPresent} != ${configMap.isPresent} && (${secret.at('name').isSet} || ${configMap.at('name').isSet}))`,
      'must have exactly one of secretRef and configMapRef, with a name',
    ),
    ifSet(
      prefix,
      prefix.must(matches(prefix.text, VARIABLE_NAME), VARIABLE_ADVICE),
      prefix.must(`!${hasReservedPrefix(prefix.text)}`, 'is reserved for the platform; choose another prefix'),
    ),
  ].flat();
}

function mountRules(mounts: Field): Rule[] {
  const given = new Field('', 'item').at('mountPath');
  const path = `string(${given.isSet} ? ${given.text} : item.namespace + "/" + item.name)`;
  const folder = `${path}.split("/").filter(part, !(part in ["", "."])).join("/")`;
  return [
    mounts.each((mount) => {
      const [namespace, mountPath] = [mount.at('namespace'), mount.at('mountPath')];
      return [
        namespace.must(namespace.isSet, "must not be empty; set it to the function's namespace"),
        sameNamespace(namespace),
        mountPath.must(`!${matches(mountPath.text, BAD_MOUNT_PATH)}`, MOUNT_PATH_ADVICE),
      ].flat();
    }),
    noRepeats(mounts, 'mountPath', 'is also the folder of another; give each its own', folder),
  ].flat();
}

function executorRules(spec: Field): Rule[] {
  const strategy = spec.at('InvokeStrategy.ExecutionStrategy');
  const type = strategy.at('ExecutorType');
  const [min, max, cpu] = [strategy.at('MinScale'), strategy.at('MaxScale'), strategy.at('TargetCPUPercent')];
  const [provisioned, podspec, envFrom] = [spec.at('provisionedConcurrency'), spec.at('podspec'), spec.at('envFrom')];
  return [
    oneOf(spec.at('InvokeStrategy.StrategyType'), ['', 'execution']),
    ifSet(type, oneOf(type, ['poolmgr', 'newdeploy', 'container'])),
    when(
      `${type.text} in ["newdeploy", "container"]`,
      min.must(`${min.number} >= 0`, 'must be at least 0'),
      max.must(`${max.number} >= 1`, 'must be at least 1 for a newdeploy or container function'),
      max.must(`${max.number} >= ${min.number}`, 'must be at least MinScale'),
      cpu.must(`(${cpu.number} >= 0 && ${cpu.number} <= 100)`, 'must be from 0 to 100'),
      provisioned.must(`!${provisioned.isPresent}`, 'is for poolmgr functions only; use MinScale instead'),
    ),
    when(
      `${type.text} == "container"`,
      podspec.must(podspec.isPresent, 'is required for a container function; give its image and port'),
      envFrom.must(
        `${envFrom.isUnset} || (${spec.at('secrets').isUnset} && ${spec.at('configmaps').isUnset})`,
        'cannot go with secrets or configmaps in a container function; move those into it',
      ),
    ),
  ].flat();
}

function destinationRules(destination: Field): Rule[] {
  const [target, topic] = [destination.at('function'), destination.at('topic')];
  const [type, broker] = [target.at('type'), topic.at('messageQueueType')];
  return ifPresent(
    destination,
    destination.must(`${target.isPresent} != ${topic.isPresent}`, 'must have exactly one of function and topic'),
    type.must(`${type.or('"name"')} == "name"`, 'must be "name"; only HTTP triggers take weights'),
    functionReferenceRules(target),
    ifPresent(topic, oneOf(broker, ['statestore', 'kafka']), topicRules(topic.at('topic'), broker)),
  );
}

function invocationRules(invocation: Field): Rule[] {
  const maxAge = invocation.at('maxAge');
  return [
    retryRules(invocation.at('retry'), 3),
    duration(maxAge, 'positive'),
    maxAge.must(`${length(maxAge)} <= duration("168h")`, 'must be at most "168h", which is 7 days'),
    destinationRules(invocation.at('onSuccess')),
    destinationRules(invocation.at('onFailure')),
  ].flat();
}

export function functionSpecRules(spec: Field): Rule[] {
  const [sticky, alias] = [spec.at('state.sticky.name'), spec.at('tool.alias')];
  return [
    sameNamespace(spec.at('environment.namespace')),
    sameNamespace(spec.at('package.packageref.namespace')),
    mountRules(spec.at('secrets')),
    mountRules(spec.at('configmaps')),
    spec.at('env').each(variableRules),
    noRepeats(spec.at('env'), 'name', 'repeats another; set each once'),
    spec.at('envFrom').each(variableSourceRules),
    executorRules(spec),
    compile(INPUTS, spec),
    invocationRules(spec.at('invocation')),
    duration(spec.at('state.defaultTTL'), 'zero'),
    sticky.must(`${sticky.value} != ""`, 'must name a header or query parameter'),
    ifSet(alias, label(alias)),
    spec.at('provisionedConcurrency.windows').each((window) => duration(window.at('duration'), 'positive')),
  ].flat();
}
