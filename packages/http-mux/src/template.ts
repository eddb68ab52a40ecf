export class InvalidTemplate extends Error {
  override readonly name = 'InvalidTemplate';
  readonly code = 'INVALID_TEMPLATE';
}

export interface Variable {
  name: string;
  /** In RE2's syntax. */
  expression: string;
}

/** Literal text around variables. There is always one more literal than variables; any may be empty. */
export interface Template {
  literals: string[];
  variables: Variable[];
}

export const ONE_SEGMENT = '[^/]+';
const MAX_TEMPLATE_LENGTH = 1024;

export function parseTemplate(text: string): Template {
  if (text.length > MAX_TEMPLATE_LENGTH) {
    throw new InvalidTemplate(
      `The path has ${text.length} characters, and ${MAX_TEMPLATE_LENGTH} is the most allowed.`,
    );
  }
  const literals: string[] = [];
  const variables: Variable[] = [];
  let position = 0;
  for (let open = text.indexOf('{'); open !== -1; open = text.indexOf('{', position)) {
    const close = closingBrace(text, open);
    literals.push(text.slice(position, open));
    variables.push(parseVariable(text.slice(open + 1, close)));
    position = close + 1;
  }
  literals.push(text.slice(position));
  return { literals, variables };
}

function closingBrace(text: string, open: number): number {
  let depth = 0;
  for (let position = open; position < text.length; position++) {
    if (text[position] === '{') depth++;
    else if (text[position] === '}' && --depth === 0) return position;
  }
  throw new InvalidTemplate(`The "{" at character ${open + 1} is never closed. Write {name} or {name:pattern}.`);
}

function parseVariable(text: string): Variable {
  const colon = text.indexOf(':');
  const name = colon === -1 ? text : text.slice(0, colon);
  if (!/^\w+$/.test(name)) {
    throw new InvalidTemplate(`${JSON.stringify(name)} is not a variable name. Use letters, digits and "_".`);
  }
  // V8 stores under a string several times faster once it has been a property key.
  const [key = name] = Object.keys({ [name]: true });
  return { name: key, expression: colon === -1 ? ONE_SEGMENT : text.slice(colon + 1) };
}

/** The template cut at each "/" in its literal text. */
export function splitSegments({ literals, variables }: Template): Template[] {
  let segment: Template = { literals: [], variables: [] };
  const segments = [segment];
  for (const [index, literal] of literals.entries()) {
    const [first = '', ...others] = literal.split('/');
    segment.literals.push(first);
    for (const text of others) {
      segment = { literals: [text], variables: [] };
      segments.push(segment);
    }
    const variable = variables[index];
    if (variable) segment.variables.push(variable);
  }
  return segments;
}
