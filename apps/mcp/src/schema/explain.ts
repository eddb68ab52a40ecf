import { dereference, type OutputUnit, type Schema, validate } from '@cfworker/json-schema';
import { draftOf } from './read.ts';

const MAX_SHOWN = 10;
const MAX_LINE_CHARACTERS = 400;
/** These only say that a later error follows. */
const PREFACE =
  /^(\$ref|\$recursiveRef|allOf|properties|patternProperties|(additional|unevaluated)Properties|\w*[iI]tems)$/;
const OWN_FINDING = /^(min|max|unique)Items$/;

const stepsOf = (pointer: string) =>
  pointer
    .split('/')
    .slice(1)
    .map((step) => decodeURI(step).replaceAll('~1', '/').replaceAll('~0', '~'));

/** Such as `arguments.items[0].sku`. */
function placeOf(pointer: string): string {
  const written = (step: string) =>
    /^[A-Za-z_][\w-]*$/.test(step) ? `.${step}` : `[${/^\d+$/.test(step) ? step : JSON.stringify(step)}]`;
  return `arguments${stepsOf(pointer).map(written).join('')}`;
}

/** What is wrong with the arguments, a line for each mistake. None if they fit. It may take any time at all. */
export function mistakesIn(args: unknown, schema: Schema): string[] {
  const known = dereference(schema);
  const { errors } = validate(args, schema, draftOf(schema), known, false);
  const at = (pointer: string) =>
    stepsOf(pointer).reduce<Schema | undefined>(
      (node, step) => (step === '$ref' ? known[node?.__absolute_ref__ ?? ''] : node?.[step]) as Schema,
      schema,
    );
  const ownerOf = ({ keywordLocation }: OutputUnit) => at(keywordLocation.replace(/\/[^/]*$/, ''));

  function describe(unit: OutputUnit, before: OutputUnit | undefined): string | undefined {
    const { keyword, error, instanceLocation, keywordLocation } = unit;
    if (PREFACE.test(keyword) && !OWN_FINDING.test(keyword)) return undefined;
    if (keyword === 'pattern') return `String does not match the pattern ${at(keywordLocation) ?? 'of the schema'}`;
    if (keyword !== 'false') return error.replace(/^Instance/, 'The value');
    if (before?.keyword !== 'additionalProperties') return 'This is not allowed. Leave it out.';
    const names = Object.keys(ownerOf(before)?.properties ?? {});
    // The validator counts a declared property that is wrong as an additional one too.
    if (names.includes(stepsOf(instanceLocation).at(-1) ?? '')) return undefined;
    return `There is no such property. Leave it out${names.length > 0 ? `, or use one of: ${names.join(', ')}` : ''}.`;
  }

  const lines = new Set<string>();
  for (const [index, unit] of errors.entries()) {
    const text = describe(unit, errors[index - 1]);
    if (!text) continue;
    if (lines.size === MAX_SHOWN) return [...lines, 'There are more.'];
    lines.add(`${placeOf(unit.instanceLocation).slice(0, 200)}: ${text}`.slice(0, MAX_LINE_CHARACTERS).toWellFormed());
  }
  return lines.size === 0 && errors[0] ? [`arguments: ${errors[0].error}`] : [...lines];
}
