import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { applyTool, toolFlags } from '../src/resources/tool-flags.ts';

const folder = mkdtempSync(join(tmpdir(), 'isomer-tool-'));
afterAll(() => rmSync(folder, { recursive: true }));

function applied(tool, flags) {
  const spec = { tool: structuredClone(tool) };
  applyTool(spec, flags);
  return spec.tool;
}

function read(content) {
  writeFileSync(join(folder, 'schema.json'), content);
  return toolFlags['tool-input-schema'].parse(join(folder, 'schema.json'));
}

test('each flag changes only its own field, and none exposes a function by the way', () => {
  const tool = { description: 'd', toolName: 'n', inputSchema: { type: 'object' }, alias: 'prod' };
  expect(applied(tool, {})).toEqual(tool);
  expect(applied(tool, { 'expose-as-mcp': true, 'tool-name': 'm' })).toEqual({ ...tool, toolName: 'm' });
  expect(applied(tool, { 'tool-name': '', 'tool-alias': '', 'tool-input-schema': null })).toEqual({ description: 'd' });
  expect(applied(tool, { 'expose-as-mcp': false })).toBeUndefined();
  expect(() => applied(undefined, { 'tool-description': 'd' })).toThrow('apply to an MCP tool');
  expect(() => applied(undefined, { 'expose-as-mcp': true })).toThrow('needs a description');
});

test("a schema's file may be UTF-16, and what is no schema is refused", () => {
  expect(read(Buffer.from('\ufeff{"type":\r\n"object"}', 'utf16le'))).toEqual({ type: 'object' });
  expect(() => read('')).toThrow('not JSON');
  expect(() => read('null')).toThrow('"type": "object"');
  expect(() => toolFlags['tool-input-schema'].parse('{"type":"object"}')).toThrow('give its path');
  expect(() => toolFlags['tool-input-schema'].parse(folder)).toThrow('Cannot read');
});
