import { hash } from 'node:crypto';
import { type FissionFunction, type FunctionAlias, type FunctionVersion, objectKey, type Stored } from '@isomer/api';
import { toolNameOf } from '@isomer/protocol/tools';
import { asRunnable, versionsOf } from '@isomer/protocol/versions';
import { ANY_ARGUMENTS } from '../schema/checker.ts';
import { schemaProblem } from '../schema/read.ts';

const MAX_NAME_CHARACTERS = 64;
const MAX_DESCRIPTION_BYTES = 16 * 1024;

export interface Tool {
  name: string;
  description: string;
  /** JSON, which takes a fraction of the memory. */
  schemaText: string;
  /** Of all that a client sees. */
  digest: string;
  namespace: string;
  functionName: string;
  alias: string | undefined;
}

export interface Trouble {
  reason: string;
  message: string;
}

/** What a function asks for, before it is compared with the others. `fallback` says why its alias is not followed. */
export type Offer = { tool: Tool; fallback?: string } | Trouble;

export interface Releases {
  aliases: { get(key: string): Stored<FunctionAlias> | undefined };
  versions: { get(key: string): Stored<FunctionVersion> | undefined };
}

type ToolSpec = NonNullable<FissionFunction['spec']['tool']>;

const invalid = (message: string): Trouble => ({ reason: 'ToolInvalid', message });

function read(fn: Stored<FissionFunction>, spec: ToolSpec, alias: string | undefined, fallback?: string): Offer {
  const name = toolNameOf(fn, spec);
  const { description = '', inputSchema } = spec;
  if (name.length > MAX_NAME_CHARACTERS) {
    return invalid(`The name "${name}" has more than ${MAX_NAME_CHARACTERS} characters. Set spec.tool.toolName.`);
  }
  if (!description.trim()) return invalid('spec.tool.description is blank. Tell a model what the tool does.');
  if (Buffer.byteLength(description) > MAX_DESCRIPTION_BYTES) {
    return invalid(`spec.tool.description has more than ${MAX_DESCRIPTION_BYTES} bytes. Shorten it.`);
  }
  const problem = inputSchema == null ? undefined : schemaProblem(inputSchema);
  if (problem) return invalid(`spec.tool.inputSchema cannot be used: ${problem.slice(0, 500)}.`);
  const schemaText = inputSchema == null ? ANY_ARGUMENTS : JSON.stringify(inputSchema);
  const digest = hash('sha256', JSON.stringify([name, description, schemaText]));
  const { namespace, name: functionName } = fn.metadata;
  const tool = { name, description, schemaText, digest, namespace, functionName, alias };
  return { tool, ...(fallback && { fallback }) };
}

function targetOf(fn: Stored<FissionFunction>, aliasName: string, { aliases, versions }: Releases) {
  const { namespace, name } = fn.metadata;
  const alias = aliases.get(objectKey({ namespace, name: aliasName }));
  const [primary] = alias?.spec.functionName === name ? versionsOf(alias) : [];
  const version = primary ? versions.get(objectKey({ namespace, name: primary })) : undefined;
  return version && asRunnable(version, fn);
}

export function offerOf(fn: Stored<FissionFunction>, live: ToolSpec, releases: Releases, last?: Offer): Offer {
  const { alias } = live;
  if (!alias) return read(fn, live, undefined);
  const target = targetOf(fn, alias, releases);
  if (target?.spec.tool) return read(fn, target.spec.tool, alias);
  if (target) {
    const why = `Version "${target.version?.name}" has no spec.tool, so the live function's describes it.`;
    return read(fn, live, alias, `${why} Publish a version, and point alias "${alias}" at it.`);
  }
  const why = `Alias "${alias}" names no version of this function`;
  const fix = 'Create it, or point it at one.';
  if (last && 'tool' in last && last.tool.alias === alias) {
    return { tool: last.tool, fallback: `${why}, so the tool stays as it was. ${fix}` };
  }
  return read(fn, live, undefined, `${why}, so calls go to the live function. ${fix}`);
}
