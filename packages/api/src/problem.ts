export interface Problem {
  /** Such as `spec.secrets[0].name`; empty for the object as a whole. */
  field: string;
  /** Reads on from the field's name, and says what to do. */
  message: string;
}

export type Problems = Iterable<Problem>;

export function problem(field: string, message: string): Problem {
  return { field, message };
}

/** A user's text as part of a message: quoted, without control characters, and not too long to read. */
export function quote(value: string): string {
  return JSON.stringify(value.length > 80 ? `${value.slice(0, 80)}…` : value).replace(/[\x7f-\x9f]/g, '?');
}

export function fieldName(path: readonly PropertyKey[]): string {
  return path
    .map((key, index) => {
      if (typeof key !== 'string') return `[${String(key)}]`;
      if (!/^[\w-]{1,80}$/.test(key)) return `[${quote(key)}]`;
      return index === 0 ? key : `.${key}`;
    })
    .join('');
}

export function describeProblems(problems: readonly Problem[]): string {
  return problems.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join('\n');
}
