// Turns parsed YAML into values, at a cost that the text's length bounds. The console's page loads this file too.

import {
  Composer,
  type CST,
  type Document,
  type DocumentOptions,
  isAlias,
  isCollection,
  isMap,
  isPair,
  isScalar,
  Lexer,
  LineCounter,
  type ParseOptions,
  Parser,
  parseDocument,
  type SchemaOptions,
  YAMLParseError,
} from 'yaml';

type Options = ParseOptions & DocumentOptions & SchemaOptions;

/** With aliases expanded. `marks` are anchors and aliases. */
interface Size {
  values: number;
  characters: number;
  marks: number;
  depth: number;
}

const MAX_DEPTH = 100;
/** In a document. The library goes through all of them for each alias. */
const MAX_MARKS = 10_000;
/** What aliases may add to all documents of a file. */
const MAX_ADDED = { values: 1_000_000, characters: 32 * 2 ** 20 };

const tooLarge = () => new RangeError('the YAML is too large or too deep once its aliases are expanded');

/** Ends with an error where the nesting would run the library out of stack. */
function* tokensOf(text: string, { lineCounter }: Options): Generator<CST.Token> {
  const parser = new Parser(lineCounter?.addNewLine);
  lineCounter?.addNewLine(0);
  let isAstray = false;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      // One error is enough for a run of stray characters.
      if (token.type !== 'error' || !isAstray) yield token;
      if (token.type === 'error' || token.type === 'document') isAstray = token.type === 'error';
    }
    if (parser.stack.length <= 2 * MAX_DEPTH) continue;
    const message = `it is too deep, with more than ${MAX_DEPTH} levels`;
    return yield { type: 'error', offset: parser.offset, source: '', message };
  }
  yield* parser.end();
}

/** As the library's `parseAllDocuments` without `prettyErrors` and `uniqueKeys`, but there is always a document. */
export function parseYamlDocuments(text: string, options: Options): Generator<Document.Parsed> {
  const composer = new Composer({ ...options, uniqueKeys: false });
  // The library has no option for this, and would make an error with a stack for each stray character.
  const report: (...problem: unknown[]) => void = Reflect.get(composer, 'onError');
  Reflect.set(composer, 'onError', (...problem: unknown[]) => Reflect.get(composer, 'errors')[0] ?? report(...problem));
  return composer.compose(tokensOf(text, options), true, text.length);
}

/**
 * For the documents of one file. It throws a RangeError before anything is expanded. The library's own count of aliases
 * misses those of empty collections, and takes cubic time.
 */
export function createYamlExpander(): (document: Document) => unknown {
  const added = { values: 0, characters: 0 };

  /** An anchor has no size while it is being measured. */
  function measure(node: unknown, level: number, anchors: Map<string, { size?: Size }>): Size {
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      // The library says that it leads nowhere.
      if (!anchor) return { values: 1, characters: 0, marks: 1, depth: 0 };
      const { size } = anchor;
      if (!size || level + size.depth > MAX_DEPTH) throw tooLarge();
      added.values += size.values;
      added.characters += size.characters;
      if (added.values > MAX_ADDED.values || added.characters > MAX_ADDED.characters) throw tooLarge();
      return size;
    }
    const name = isScalar(node) || isCollection(node) ? node.anchor : undefined;
    const anchor: { size?: Size } = {};
    if (name) anchors.set(name, anchor);
    const characters = isScalar(node) ? (node.source?.length ?? 0) : 0;
    const size = { values: 1, characters, marks: name ? 1 : 0, depth: 0 };
    const children = isCollection(node) ? node.items.flatMap((it) => (isPair(it) ? [it.key, it.value] : [it])) : [];
    for (const child of children) {
      if (level >= MAX_DEPTH) throw tooLarge();
      const inner = measure(child, level + 1, anchors);
      size.values += inner.values;
      size.characters += inner.characters;
      size.marks += inner.marks;
      size.depth = Math.max(size.depth, inner.depth + 1);
      if (size.marks > MAX_MARKS) throw tooLarge();
    }
    anchor.size = size;
    return size;
  }

  return (document) => {
    measure(document.contents, 0, new Map());
    return document.toJS({ maxAliasCount: -1 });
  };
}

/** For a document that was parsed with `uniqueKeys: false`, since the library compares each key with every other. */
export function firstErrorIn(document: Document): YAMLParseError | undefined {
  if (document.errors[0]) return document.errors[0];
  const nodes: unknown[] = [document.contents];
  for (const node of nodes) {
    const keys = new Set<unknown>();
    for (const item of isCollection(node) ? node.items : []) {
      nodes.push(...(isPair(item) ? [item.key, item.value] : [item]));
      if (!isMap(node) || !isPair(item) || !isScalar(item.key)) continue;
      const [start = 0, end = 0] = item.key.range ?? [];
      if (keys.has(item.key.value)) return new YAMLParseError([start, end], 'DUPLICATE_KEY', 'Map keys must be unique');
      keys.add(item.key.value);
    }
  }
  return undefined;
}

/** One document, as the library's `parse` reads it. */
export function parseYaml(text: string, options: Options = {}): unknown {
  const lineCounter = options.lineCounter ?? new LineCounter();
  const document = parseDocument(text, { ...options, lineCounter, uniqueKeys: false });
  if (document.errors[0]) throw document.errors[0];
  const repeat = options.uniqueKeys === false ? undefined : firstErrorIn(document);
  if (repeat) {
    const { line, col } = lineCounter.linePos(repeat.pos[0]);
    if (options.prettyErrors !== false) repeat.message += ` at line ${line}, column ${col}`;
    throw repeat;
  }
  return createYamlExpander()(document);
}
