/** One `Name: value` a line. */
export function parseHeaders(text: string): [name: string, value: string][] {
  return text.split(/\r?\n/).flatMap((line, index) => {
    if (line.trim() === '') return [];
    const [, name, value = ''] = /^\s*([\w!#$%&'*+.^`|~-]+)\s*:(.*)$/s.exec(line) ?? [];
    if (!name) throw new Error(`Line ${index + 1} of the headers is not of the form “Name: value”.`);
    return [[name, value.trim()]];
  });
}

export function isJsonDocument(text: string): boolean {
  try {
    return /^\s*[[{]/.test(text) && JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}

/** Past this depth lines are indented no further, or a small document could become a huge one. */
const MAX_INDENT = 16;

/** Changes only the white space of valid JSON. Parsing and printing would round large numbers and reorder keys. */
export function indentJson(json: string): string {
  let depth = 0;
  const newLine = () => `\n${'  '.repeat(Math.min(depth, MAX_INDENT))}`;
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\[\s*\]|\{\s*\}|[[\]{},:]|\s+/g, (token) => {
    if (token === ':') return ': ';
    if (token === ',') return `,${newLine()}`;
    if (token === '[' || token === '{') {
      depth++;
      return token + newLine();
    }
    if (token === ']' || token === '}') {
      depth--;
      return newLine() + token;
    }
    return token.startsWith('"') ? token : token.replace(/\s/g, '');
  });
}
