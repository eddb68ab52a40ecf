import { readFileSync, statSync } from 'node:fs';
import type { FissionFunction } from '@isomer/api';
import { InvalidArgumentError } from 'commander';
import { type Flag, text, toggle, type Values } from '../framework/flags.ts';
import { cannotRead } from '../input/files.ts';
import { decodeText } from '../input/text.ts';
import { assignGiven, usageError } from './shared-flags.ts';

const MAX_FILE_BYTES = 1024 * 1024;

function readSchema(path: string): object | null {
  if (path === '') return null;
  if (path.trimStart().startsWith('{')) throw new InvalidArgumentError('Save the schema in a file, and give its path.');
  let bytes: Buffer | undefined;
  try {
    const stats = statSync(path);
    bytes = stats.size > MAX_FILE_BYTES || stats.isCharacterDevice() ? undefined : readFileSync(path);
  } catch (cause) {
    throw cannotRead(path, cause);
  }
  if (!bytes) throw new InvalidArgumentError('Expected a JSON file of at most 1 MiB.');
  const source = decodeText(bytes, path);
  let schema: unknown;
  try {
    schema = JSON.parse(source);
  } catch (error) {
    throw new InvalidArgumentError(`The file is not JSON: ${(error as Error).message}.`);
  }
  if (Object(schema).type === 'object') return schema as object;
  throw new InvalidArgumentError('Expected a JSON Schema with "type": "object".');
}

const schemaFlag: Flag<object | null> = {
  placeholder: 'file',
  help: "the JSON Schema of the tool's arguments; empty for any",
  parse: readSchema,
};

export const toolFlags = {
  'expose-as-mcp': toggle('offer the function as an MCP tool; --expose-as-mcp=false withdraws it'),
  'tool-name': text('name', "the tool's name (default: NAMESPACE-FUNCTION)"),
  'tool-description': text('text', 'tells a model what the tool does'),
  'tool-input-schema': schemaFlag,
  'tool-alias': text('alias', "serve the tool from this alias's version; empty for the live function"),
};

export function applyTool(spec: FissionFunction['spec'], flags: Values<typeof toolFlags>): void {
  const given = {
    toolName: flags['tool-name'],
    description: flags['tool-description'],
    inputSchema: flags['tool-input-schema'],
    alias: flags['tool-alias'],
  };
  const isDescribed = Object.values(given).some((value) => value !== undefined);
  if (!(flags['expose-as-mcp'] ?? spec.tool)) {
    if (isDescribed) throw usageError('The --tool flags apply to an MCP tool.', 'Give --expose-as-mcp too.');
    delete spec.tool;
    return;
  }
  if (!isDescribed && !flags['expose-as-mcp']) return;
  const tool = assignGiven(spec.tool ?? {}, given);
  for (const field of ['toolName', 'inputSchema', 'alias'] as const) if (!tool[field]) delete tool[field];
  if (!tool.description?.trim()) {
    throw usageError('A tool needs a description.', 'Tell a model what it does with --tool-description.');
  }
  spec.tool = tool;
}
