// Whether a canary can begin. It reads from the server, because what it names may have been made a moment ago.
import {
  type CanaryConfig,
  functionAliases,
  functions,
  functionVersions,
  httpTriggers,
  isDnsLabel,
  isDnsSubdomain,
  type Stored,
} from '@isomer/api';
import { describeSubject, isFinished, readSplit, type Subject } from '@isomer/releases';
import type { Context } from '../context.ts';

type Canary = Stored<CanaryConfig>;

/** Why it cannot. The reason `Failed` is final; with any other, the canary waits for a fix. */
export interface Obstacle {
  reason: string;
  message: string;
}

/** As in Fission, each of these fails the canary at once. */
async function aliasProblem({ client }: Context, { metadata, spec }: Canary, name: string, signal: AbortSignal) {
  const { namespace } = metadata;
  const alias = await client.get(functionAliases, { namespace, name }, { signal });
  if (!alias) return `There is no alias "${name}". Create it first.`;
  const { functionName, version } = alias.spec;
  if (!version) return `Alias "${name}" follows a digest. Point it at a version.`;
  for (const side of [spec.oldfunction, spec.newfunction]) {
    const found = isDnsLabel(side) && (await client.get(functionVersions, { namespace, name: side }, { signal }));
    if (found && found.spec.functionName === functionName) continue;
    return `Function "${functionName}" has no version "${side}". See \`isomer fn versions ${functionName}\`.`;
  }
  if (version === spec.oldfunction) return undefined;
  return `Alias "${name}" stands for ${version}, not ${spec.oldfunction}. Name that as the old function.`;
}

async function missingFunction({ client }: Context, { metadata: { namespace }, spec }: Canary, signal: AbortSignal) {
  for (const name of [spec.oldfunction, spec.newfunction]) {
    if (!isDnsLabel(name) || !(await client.get(functions, { namespace, name }, { signal }))) return name;
  }
  return undefined;
}

const age = ({ metadata }: Canary) => `${metadata.creationTimestamp} ${metadata.name}`;

/** One that moves the same traffic already, or is ahead in the line for it. */
function rivalOf({ catalog }: Context, canary: Canary, { trigger, alias }: Subject): Canary | undefined {
  return catalog.canaries.valuesIn(canary.metadata.namespace).find((other) => {
    if (other.metadata.name === canary.metadata.name || isFinished(other)) return false;
    const progress = other.status?.progress;
    if (progress) return progress.trigger === trigger || (alias !== '' && progress.alias === alias);
    return other.spec.trigger === trigger && age(other) < age(canary);
  });
}

export async function admitCanary(
  context: Context,
  canary: Canary,
  signal: AbortSignal,
): Promise<Obstacle | { subject: Subject; weight: number }> {
  const { client } = context;
  const { namespace } = canary.metadata;
  const { trigger: name, oldfunction, newfunction } = canary.spec;
  const trigger = isDnsSubdomain(name) && (await client.get(httpTriggers, { namespace, name }, { signal }));
  if (!trigger) return { reason: 'TriggerNotFound', message: `There is no HTTPTrigger "${name}". Create it.` };
  if (trigger.spec.functionref.type === 'workflow') {
    const message = `Trigger "${name}" starts a workflow, and a canary can only move calls between functions. Name another trigger.`;
    return { reason: 'TriggerUnsuitable', message };
  }
  const subject = { trigger: name, alias: trigger.spec.functionref.alias ?? '', oldfunction, newfunction };
  const rival = rivalOf(context, canary, subject)?.metadata.name;
  if (rival) {
    return {
      reason: 'Queued',
      message: `Canary "${rival}" has ${describeSubject(subject)}. Wait, or delete that one.`,
    };
  }
  const problem = subject.alias && (await aliasProblem(context, canary, subject.alias, signal));
  if (problem) return { reason: 'Failed', message: problem };
  const split = await readSplit(client, namespace, subject, signal);
  if (!split) {
    const message = subject.alias
      ? `Alias "${subject.alias}" shares its calls with another version. End that with \`isomer alias update ${subject.alias} --clear-weight\`.`
      : `Trigger "${name}" must call an alias, or have weights for just "${oldfunction}" and "${newfunction}". Change it with \`isomer route update\`.`;
    return { reason: 'TriggerUnsuitable', message };
  }
  const missing = !subject.alias && (await missingFunction(context, canary, signal));
  if (missing) return { reason: 'FunctionNotFound', message: `There is no function "${missing}". Create it.` };
  return { subject, weight: split.weight };
}
