// Changes spec files, keeping what people wrote in them.

import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { isRecord } from '@isomer/api';
import { describeError, PlatformError } from '@isomer/service/errors';
import { isMap, isScalar, Pair, parseAllDocuments, parseDocument } from 'yaml';
import { toYaml } from '../output/yaml.ts';
import { type SpecDocument, withPlainSeparators } from './documents.ts';
import { readSpecFile } from './files.ts';
import { isSame } from './merge.ts';

/** In this schema every value is the text that was typed, so that `0644` and `1.10` are written back as they were. */
const AS_TYPED = { schema: 'failsafe', uniqueKeys: false } as const;

const nodeOf = (value: unknown) => parseDocument(toYaml(value), AS_TYPED).contents;

function patched(node: unknown, before: unknown, after: unknown): unknown {
  if (!isMap(node) || !isRecord(before) || !isRecord(after)) return nodeOf(after);
  for (const name of new Set([...Object.keys(before), ...Object.keys(after)])) {
    if (isSame(before[name], after[name])) continue;
    const spelled = (fold: (text: string) => string) =>
      node.items.findLast(({ key }) => isScalar(key) && fold(String(key.value)) === fold(name));
    const pair = spelled(String) ?? (name in before ? spelled((text) => text.toLowerCase()) : undefined);
    if (after[name] === undefined) node.items = node.items.filter((item) => item !== pair);
    else if (pair) pair.value = patched(pair.value, before[name], after[name]);
    else node.items.push(new Pair(nodeOf(name), nodeOf(after[name])));
  }
  return node;
}

async function rewrite(file: string, change: (text: string) => string): Promise<void> {
  const exists = existsSync(file);
  const text = change(exists ? await readSpecFile(file) : '');
  const hasCrlf = exists && (await readFile(file)).includes('\r');
  await writeFile(file, hasCrlf ? text.replaceAll('\n', '\r\n') : text).catch((cause: unknown) => {
    const hint = 'Check who may write there.';
    throw new PlatformError('UNWRITABLE', `Cannot write ${file} (${describeError(cause)}).`, { hint, cause });
  });
}

export function appendDocument(file: string, value: unknown): Promise<void> {
  return rewrite(file, (text) => (text.trim() ? `${text.replace(/\n?$/, '\n')}---\n` : '') + toYaml(value));
}

/** Writes only the fields in which `after` differs from `before`. */
export function editDocument({ placeOf, index, within }: SpecDocument, before: unknown, after: unknown): Promise<void> {
  return rewrite(placeOf().file, (text) => {
    const documents = [...parseAllDocuments(withPlainSeparators(text), AS_TYPED)];
    patched(documents[index]?.getIn(within, true), before, after);
    const indentSeq = !/^( *)\w.*:\n\1- /m.test(text);
    return documents.map((document) => document.toString({ lineWidth: 0, indentSeq })).join('');
  });
}
