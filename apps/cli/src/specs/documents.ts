// From the text of a spec file to its documents, each of which can say where a field is.
import { isRecord, quote } from '@isomer/api';
import { createYamlExpander, parseYamlDocuments } from '@isomer/service/yaml';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, visit } from 'yaml';
import type { Findings, Place } from './findings.ts';
import { childrenOf, type Path } from './paths.ts';

/** With aliases expanded. An API server stores at most 1.5 MiB in one object. */
const MAX_VALUES = 200_000;
const MAX_CHARACTERS = 8 * 2 ** 20;

export interface SpecDocument {
  value: unknown;
  /** Of the nearest thing on the path that is written down. */
  placeOf(path?: Path): Place;
  /** A number or a boolean as it was typed: `1.10`. */
  typedAt(path: Path): string | undefined;
  /** Whether the value there is written without quotes. */
  isBareAt(path: Path): boolean;
  /** For changing it in its file: which YAML document it is in, and the way from there to this item of a List. */
  index: number;
  within: Path;
}

function follow(document: Document.Parsed, path: Path): { offset: number; node?: unknown } {
  let node: unknown = document.contents;
  let offset = document.contents?.range[0] ?? document.range[0];
  for (const step of path) {
    const named = (key: unknown) => isScalar(key) && String(key.value).toLowerCase() === String(step).toLowerCase();
    const pair = isMap(node) ? node.items.findLast(({ key }) => named(key)) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marker = pair?.key ?? node;
    if (!isNode(marker)) return { offset };
    offset = marker.range?.[0] ?? offset;
  }
  return { offset, node };
}

function isTooLarge(root: unknown): boolean {
  let [values, characters, level] = [0, 0, [root]];
  while (level.length > 0) {
    const next: unknown[] = [];
    for (const [key, child] of level.values().flatMap(childrenOf)) {
      characters += String(key).length + (typeof child === 'string' ? child.length : 0);
      if (++values > MAX_VALUES || characters > MAX_CHARACTERS) return true;
      next.push(child);
    }
    level = next;
  }
  return false;
}

/** Text that was copied from a web page brings along things that are hard to see. */
function adviceAt(text: string, offset: number): string {
  const nearby = text
    .slice(text.lastIndexOf('\n', offset) + 1)
    .split('\n', 2)
    .join('\n');
  if (nearby.startsWith('```')) return 'Remove the Markdown fence.';
  return nearby.includes('\u00a0')
    ? 'Replace the no-break space with a space.'
    : 'Check the indentation and the quotes.';
}

/** Returns false if the document cannot be read. No message quotes a value, since it may be a Secret's. */
function checkSyntax(
  document: Document.Parsed,
  text: string,
  at: (offset?: number) => Place,
  findings: Findings,
): boolean {
  // What follows a syntax error is mostly its echo.
  const error = document.errors[0] ?? document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (error) {
    const cause = error.message.replace(/(: |(?<=escape sequence) ).*/s, '');
    findings.error(at(error.pos[0]), `This is not valid YAML: ${cause}. ${adviceAt(text, error.pos[0])}`);
    return false;
  }
  const anchors = new Set<string | undefined>();
  let isReadable = true;
  visit(document, {
    Alias(_, { source, range }) {
      if (anchors.has(source)) return;
      findings.error(at(range?.[0]), 'This alias has no anchor before it. Put text that starts with * in quotes.');
      isReadable = false;
    },
    Value(_, node) {
      anchors.add(node.anchor);
      // Kubernetes reads YAML 1.1, in which a file mode such as 0644 is octal.
      if (isScalar(node) && typeof node.value === 'number' && /^0[0-7]+$/.test(node.source ?? '')) {
        node.value = Number.parseInt(node.source ?? '', 8);
      }
      const seen = new Set<unknown>();
      for (const { key } of isMap(node) ? node.items : []) {
        if (!isScalar(key)) continue;
        const repeats = seen.has(key.value);
        seen.add(key.value);
        if (!repeats) continue;
        // A second `kind` is a second object, which would silently take the place of the first.
        if (key.value === 'kind' && node === document.contents) {
          findings.error(at(key.range?.[0]), '"kind" is set twice. Put a line of --- between two objects.');
          isReadable = false;
        } else findings.warning(at(key.range?.[0]), `${quote(String(key.value))} is set twice. The last one counts.`);
      }
    },
  });
  return isReadable;
}

function toValue(expand: () => unknown): { value: unknown } | { problem: string } {
  const problem = 'This document is too large or too deep once its aliases are expanded. Use fewer, or split it.';
  try {
    const value = expand();
    return isTooLarge(value) ? { problem } : { value };
  } catch (error) {
    const isExcessive = (error as Error).name === 'RangeError';
    return { problem: isExcessive ? problem : 'This is not valid YAML: only a mapping can be merged with <<.' };
  }
}

function itemsOf(value: unknown): { within: Path; value: unknown }[] {
  const isList = isRecord(value) && String(value.kind).endsWith('List') && 'items' in value;
  if (!isList) return [{ within: [], value }];
  // The items of a FunctionList need not repeat their kind.
  const kind = String(value.kind).slice(0, -'List'.length);
  return childrenOf(value.items).map(([index, item]) => ({
    within: ['items', index],
    value: kind && isRecord(item) ? { kind, ...item } : item,
  }));
}

/** Fission takes any row of dashes for a separator. */
export const withPlainSeparators = (text: string) => text.replace(/^-{4,} *$/gm, '---');

/** Empty documents are left out, and a List gives its items. */
export function parseDocuments(text: string, file: string, findings: Findings): SpecDocument[] {
  const lineCounter = new LineCounter();
  const at = (offset = 0): Place => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line: Math.max(line, 1), column: col };
  };
  const options = { lineCounter, merge: true, logLevel: 'silent' } as const;
  const expand = createYamlExpander();
  const plain = withPlainSeparators(text);
  return [...parseYamlDocuments(plain, options)].flatMap((yaml, index) => {
    if (!checkSyntax(yaml, plain, at, findings)) return [];
    const read = toValue(() => expand(yaml));
    if ('problem' in read) findings.error(at(follow(yaml, []).offset), read.problem);
    if ('problem' in read || read.value === null) return [];
    return itemsOf(read.value).map(({ within, value }) => ({
      value,
      index,
      within,
      placeOf: (path: Path = []) => at(follow(yaml, [...within, ...path]).offset),
      typedAt(path: Path) {
        const { node } = follow(yaml, [...within, ...path]);
        return isScalar(node) ? node.source : undefined;
      },
      isBareAt(path: Path) {
        const { node } = follow(yaml, [...within, ...path]);
        return isScalar(node) && node.type === 'PLAIN';
      },
    }));
  });
}
