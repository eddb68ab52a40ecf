import type { KubeObject, Resource, Stored } from '@isomer/api';
import { currentCondition, type WithConditions } from '@isomer/platform-client/conditions';
import { poll } from '@isomer/platform-client/poll';
import { errorCode, PlatformError } from '@isomer/service/errors';
import { InvalidArgumentError } from 'commander';
import { type CommandSpec, command } from '../framework/command.ts';
import { type Flag, type Flags, required, toggle, type Values } from '../framework/flags.ts';
import { type Format, outputFlag, show, tableIn } from '../output/formats.ts';
import { type Column, formatAge } from '../output/table.ts';
import type { Session } from '../session.ts';
import type { Target } from '../target/target.ts';
import { duration, nameFlag } from './shared-flags.ts';
import { create, find, mustFind, notFound, type Saved } from './store.ts';

/** All that the shared commands need to know of a kind of resource. */
export interface Kind<T extends KubeObject> {
  resource: Resource<T>;
  /** In messages: `function`. */
  noun: string;
  /** In examples: `fn`. */
  group: string;
  /** A name to use in examples. */
  sample: string;
  /** The columns between NAME and AGE. */
  columns: readonly Column<Stored<T>>[];
  /** What `-o json` and `-o yaml` show, if not the whole object. */
  view?(object: Stored<T>): unknown;
}

export function conditionColumn(type: string): Column<WithConditions> {
  return {
    title: type.toUpperCase(),
    value(object) {
      const condition = currentCondition(object, type);
      return condition?.status === 'False' ? `False (${condition.reason})` : condition?.status;
    },
  };
}

export const readyColumn = conditionColumn('Ready');

export function reportSaved<T extends KubeObject>({ terminal }: Target, { noun }: Kind<T>, saved: Saved<T>): void {
  terminal.result(`${noun} '${saved.object.metadata.name}' ${saved.change}`);
}

export async function createAndReport<T extends KubeObject>(
  target: Target,
  kind: Kind<T>,
  wanted: T,
): Promise<Stored<T>> {
  const object = await create(target, kind.resource, wanted);
  reportSaved(target, kind, { object, change: 'created' });
  return object;
}

export function columnsOf<T extends KubeObject>(kind: Kind<T>, withNamespace = false): Column<Stored<T>>[] {
  return [
    ...(withNamespace ? [{ title: 'NAMESPACE', value: ({ metadata }: Stored<T>) => metadata.namespace }] : []),
    { title: 'NAME', value: ({ metadata }) => metadata.name },
    ...kind.columns,
    { title: 'AGE', value: ({ metadata }) => formatAge(metadata.creationTimestamp) },
  ];
}

function viewOf<T extends KubeObject>(kind: Kind<T>, object: Stored<T>): unknown {
  return kind.view?.(object) ?? object;
}

export const listFlags = { ...outputFlag, 'all-namespaces': toggle('list every namespace', { short: 'A' }) };

/** The namespace to list, or none for all. */
export type Scope = { namespace?: string };

export async function printList<T extends KubeObject>(
  session: Session,
  kind: Kind<T>,
  flags: Values<typeof listFlags>,
  filter: (objects: Stored<T>[], target: Target, scope: Scope) => Stored<T>[] | Promise<Stored<T>[]> = (all) => all,
): Promise<void> {
  const target = await session.target();
  const everywhere = flags['all-namespaces'];
  const scope = everywhere ? {} : { namespace: target.namespace };
  const listed = await target.client.list(kind.resource, scope).catch((cause: unknown) => {
    if (!everywhere || errorCode(cause) !== 'FORBIDDEN') throw cause;
    const hint = `Leave out -A to list those of "${target.namespace}".`;
    throw new PlatformError('FORBIDDEN', `You may not list the ${kind.noun}s of every namespace.`, { hint, cause });
  });
  const objects = await filter(listed, target, scope);
  const views = objects.map((object) => viewOf(kind, object));
  await show(session.terminal, flags.output, views, () => tableIn(flags.output, columnsOf(kind, everywhere), objects));
}

export function listCommand<T extends KubeObject>(kind: Kind<T>): CommandSpec {
  return command({
    name: 'list',
    aliases: ['ls'],
    summary: `List ${kind.noun}s`,
    examples: [`${kind.group} list`, `${kind.group} list -A -o json`],
    flags: listFlags,
    run: (session, flags) => printList(session, kind, flags),
  });
}

export function printObject<T extends KubeObject>(
  { terminal }: Session,
  kind: Kind<T>,
  object: Stored<T>,
  format: Format | undefined,
  forPeople = () => tableIn(format, columnsOf(kind), [object]),
): Promise<void> {
  return show(terminal, format, viewOf(kind, object), forPeople);
}

export function getCommand<T extends KubeObject>(kind: Kind<T>, name = 'get'): CommandSpec {
  return command({
    name,
    summary: `Show one ${kind.noun}`,
    examples: [`${kind.group} ${name} --name ${kind.sample} -o yaml`],
    flags: { ...nameFlag(kind.noun), ...outputFlag },
    async run(session, flags) {
      await printObject(session, kind, await mustFind(await session.target(), kind.resource, flags.name), flags.output);
    },
  });
}

export const ignoreNotFoundFlag = { ignorenotfound: toggle('succeed even if it does not exist') };

export async function deleteNamed<T extends KubeObject>(
  target: Target,
  kind: Kind<T>,
  name: string,
  ignoreNotFound = false,
): Promise<void> {
  const deleted = await target.client.delete(kind.resource, { namespace: target.namespace, name });
  if (deleted) target.terminal.result(`${kind.noun} '${name}' deleted`);
  else if (!ignoreNotFound) throw await notFound(target, kind.resource, name);
}

interface DeleteHooks<F extends Flags> {
  flags?: F;
  /** Runs only if the object exists. Throws to refuse. */
  before?(target: Target, name: string, flags: Values<F>): Promise<void>;
  after?(target: Target, name: string): Promise<void>;
}

export function deleteCommand<T extends KubeObject, F extends Flags>(kind: Kind<T>, hooks: DeleteHooks<F> = {}) {
  return command({
    name: 'delete',
    aliases: ['rm'],
    summary: `Delete one ${kind.noun}`,
    examples: [`${kind.group} delete --name ${kind.sample}`],
    flags: { ...nameFlag(kind.noun), ...ignoreNotFoundFlag, ...hooks.flags },
    async run(session, flags) {
      const target = await session.targetToChange();
      const exists = await find(target, kind.resource, flags.name);
      if (exists) await hooks.before?.(target, flags.name, flags as Values<F>);
      await deleteNamed(target, kind, flags.name, flags.ignorenotfound);
      if (exists) await hooks.after?.(target, flags.name);
    },
  });
}

const conditionFlag: Flag<{ type: string; status: string }> = {
  placeholder: 'condition=Type[=Status]',
  help: 'what to wait for; the status is True (default), False or Unknown',
  parse(value) {
    const [, type, status = 'True'] = /^condition=([^=]+)(?:=(true|false|unknown))?$/i.exec(value) ?? [];
    if (!type)
      throw new InvalidArgumentError('Expected condition=Type or condition=Type=Status, as in condition=Ready.');
    return { type, status };
  },
};

const sameWord = (a: string, b: string | undefined) => a.toLowerCase() === b?.toLowerCase();

export function waitCommand<T extends WithConditions>(kind: Kind<T>, usual = 'Ready'): CommandSpec {
  return command({
    name: 'wait',
    summary: `Wait until one ${kind.noun} has a condition`,
    examples: [`${kind.group} wait --name ${kind.sample} --for condition=${usual} --timeout 2m`],
    flags: { ...nameFlag(kind.noun), for: required(conditionFlag), timeout: duration('how long (default: 60s)') },
    async run(session, { name, for: { type, status }, timeout = 60_000 }) {
      const target = await session.target();
      let state = '';
      const met = await poll(async () => {
        const object = await find(target, kind.resource, name);
        const spelled = object?.status?.conditions?.find((condition) => sameWord(type, condition.type))?.type;
        const condition = object && currentCondition(object, spelled ?? type);
        state = object ? `It has no current ${type} condition.` : `It is not in namespace "${target.namespace}".`;
        if (condition) state = `It is ${condition.status} (${condition.reason}). ${condition.message}`.trim();
        return sameWord(status, condition?.status) ? condition : undefined;
      }, timeout);
      const subject = `${kind.noun} '${name}'`;
      if (!met) {
        const message = `Timed out after ${timeout / 1000} s waiting for ${subject} to have ${type}=${status}.`;
        throw new PlatformError('TIMED_OUT', message, { hint: state });
      }
      session.terminal.result(`${subject} has ${met.type}=${met.status}`);
    },
  });
}
