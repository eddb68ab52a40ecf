// The building blocks of rules in CEL, the language in which a cluster checks objects. Strings here are CEL source.

export interface Rule {
  /** Such as `spec.secrets[*].name`. Kubernetes 1.32 cannot say which item is at fault. */
  field: string;
  holds: string;
  message: string;
}

/** Kinds that have the same parts share a policy, because an API server is slow to compile each rule. */
export interface Policy {
  kinds: string[];
  /** Besides `spec` and `unset`. */
  variables?: Record<string, string>;
  rules: Rule[];
}

/** JSON's strings, numbers and lists are CEL's too. */
export const literal = (value: unknown) => JSON.stringify(value);

export const matches = (text: string, pattern: RegExp) => `${text}.matches(${literal(pattern.source)})`;

/** How many of the conditions hold. */
export const count = (conditions: readonly string[]) => `[${conditions.join(', ')}].filter(held, held).size()`;

/** What Go clients write for a field that was never set. */
export const UNSET = '[dyn(null), dyn(""), dyn(0), dyn(false), dyn([]), dyn({})]';

/** A place in the object under review. Reading one never fails, whatever is missing or null on the way. */
export class Field {
  readonly path: string;
  readonly #optional: string;
  readonly #root: string | undefined;
  readonly #loops: number;

  constructor(path: string, source: string, { loops = 0, isRoot = true } = {}) {
    this.path = path;
    this.#optional = source;
    this.#root = isRoot ? source : undefined;
    this.#loops = loops;
  }

  /** Takes a name, or several with dots between. */
  at(names: string): Field {
    const source = `${this.#optional}.?${names.replaceAll('.', '.?')}`;
    return new Field(this.path ? `${this.path}.${names}` : names, source, { loops: this.#loops, isRoot: false });
  }

  or(fallback: string): string {
    return this.#root ?? `${this.#optional}.orValue(${fallback})`;
  }

  get value(): string {
    return this.or('null');
  }

  get text(): string {
    return this.or('""');
  }

  get number(): string {
    return this.or('0');
  }

  get isPresent(): string {
    return `(${this.value} != null)`;
  }

  get isSet(): string {
    return `!(${this.value} in variables.unset)`;
  }

  get isUnset(): string {
    return `(${this.value} in variables.unset)`;
  }

  must(holds: string, message: string): Rule[] {
    return [{ field: this.path, holds, message }];
  }

  /** For each item of a list. `path` is what messages call an item. */
  each(rules: (item: Field) => Rule[], path = `${this.path}[*]`): Rule[] {
    return this.#loop((name, loops) => rules(new Field(path, name, { loops })));
  }

  eachValue(rules: (value: Field) => Rule[]): Rule[] {
    return this.#loop((key, loops) => rules(new Field(`${this.path}.*`, `${this.value}[${key}]`, { loops })));
  }

  #loop(rules: (variable: string, loops: number) => Rule[]): Rule[] {
    const variable = `x${this.#loops}`;
    const guard = this.#root ? '' : `${this.value} == null || `;
    return rules(variable, this.#loops + 1).map((rule) => ({
      ...rule,
      holds: `${guard}${this.value}.all(${variable}, ${rule.holds})`,
    }));
  }
}

export function unless(condition: string, ...rules: Rule[][]): Rule[] {
  return rules.flat().map((rule) => ({ ...rule, holds: `${condition} || ${rule.holds}` }));
}

export const when = (condition: string, ...rules: Rule[][]) => unless(`!(${condition})`, ...rules);
export const ifPresent = (field: Field, ...rules: Rule[][]) => unless(`${field.value} == null`, ...rules);
export const ifSet = (field: Field, ...rules: Rule[][]) => unless(field.isUnset, ...rules);

export const spec = new Field('spec', 'variables.spec');
export const name = new Field('metadata.name', 'object.metadata.name');

/** A Function's spec, or the copy of one in a FunctionVersion. */
export const FUNCTION_SPEC = 'variables.spec.?snapshot.orValue(variables.spec)';
