import { LABEL_ADVICE, LABEL_PATTERN } from '../../src/names.ts';
import { type Field, ifPresent, ifSet, literal, matches, type Rule, unless } from './rule.ts';

const DURATION = /^[+-]?(0|((\d+(\.\d*)?|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$/;

/** Finding repeats takes quadratic time, and a cluster refuses an object whose check takes too long. */
const MAX_ITEMS_COMPARED = 200;

const isLabel = (text: string) => `(size(${text}) <= 63 && ${matches(text, LABEL_PATTERN)})`;

export const isSubdomain = (text: string) =>
  `(size(${text}) <= 253 && ${text}.split(".").all(part, ${matches('part', LABEL_PATTERN)}))`;

export const label = (field: Field) => field.must(isLabel(field.text), LABEL_ADVICE);

export function oneOf(field: Field, allowed: readonly string[], text = field.text): Rule[] {
  return field.must(`${text} in ${literal(allowed)}`, `must be one of ${allowed.map(literal).join(', ')}`);
}

export function sameNamespace(field: Field): Rule[] {
  const message = "must be the object's own namespace: an object can refer only to its own";
  return field.must(`${field.text} in ["", request.namespace]`, message);
}

/** `key` gives the text by which two items are the same. The rule names each item's `blamed` field. */
export function noRepeats(list: Field, blamed: string, message: string, key = `item.${blamed}`): Rule[] {
  const keys = `${list.value}.map(item, string(${key}))`;
  const holds = `[${keys}].all(keys, keys.all(key, keys.indexOf(key) == keys.lastIndexOf(key)))`;
  const rule = { field: `${list.path}[*].${blamed}`, holds, message };
  return ifPresent(list, unless(`size(${list.value}) > ${MAX_ITEMS_COMPARED}`, [rule]));
}

/** A duration's value; zero if it is absent or malformed. */
export const length = (field: Field) => `duration(${matches(field.text, DURATION)} ? string(${field.text}) : "0")`;

export function duration(field: Field, least: 'zero' | 'positive'): Rule[] {
  const [comparison, bound] = least === 'zero' ? ['>=', 'not negative'] : ['>', 'more than zero'];
  const holds = `(${matches(field.text, DURATION)} && duration(string(${field.text})) ${comparison} duration("0"))`;
  return ifSet(
    field,
    field.must(holds, `must be a duration such as "90s" or "1h30m", ${bound}; the largest unit is "h"`),
  );
}

export function retryRules(retry: Field, mostAttempts: number): Rule[] {
  const [attempts, base, cap] = [retry.at('maxAttempts'), retry.at('backoffBase'), retry.at('backoffCap')];
  return [
    attempts.must(
      `(${attempts.or('1')} >= 1 && ${attempts.or('1')} <= ${mostAttempts})`,
      `must be from 1 to ${mostAttempts}, the first try included`,
    ),
    duration(base, 'zero'),
    duration(cap, 'zero'),
    ifSet(
      cap,
      cap.must(`${length(cap)} == duration("0") || ${length(cap)} >= ${length(base)}`, 'must be at least backoffBase'),
    ),
  ].flat();
}

export function functionReferenceRules(reference: Field): Rule[] {
  const byName = `${reference.at('type').text} == "name"`;
  const pins = [reference.at('alias'), reference.at('version')];
  return ifPresent(
    reference,
    unless(`${reference.at('type').text} == "function-weights"`, label(reference.at('name'))),
    reference.must(pins.map((pin) => pin.isUnset).join(' || '), 'has both alias and version; keep one'),
    ...pins.map((pin) => ifSet(pin, label(pin), pin.must(byName, 'needs type "name"; remove it or change the type'))),
  );
}

export function topicRules(topic: Field, broker: Field): Rule[] {
  return [
    topic.must(matches(topic.text, /^[\w.-]{1,249}$/), 'must be 1 to 249 letters, digits, ".", "_" and "-"'),
    topic.must(
      `${broker.text} != "kafka" || ${matches(topic.text, /^[a-zA-Z0-9].*[a-zA-Z0-9]$/)}`,
      'must have two characters or more for Kafka, with a letter or digit at each end',
    ),
  ].flat();
}
