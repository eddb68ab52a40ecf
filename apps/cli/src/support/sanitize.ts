import { isSecretName, REDACTED, redactValue } from '@isomer/service/redact';

type Redact = (text: string) => string;

/** Code, what code printed or was given, and a customer's identity. `value` is a variable's, or a probe's header's. */
const USERS_OWN = new Set([
  ...['literal', 'buildcmd', 'buildlog', 'command', 'args', 'value'],
  ...['input', 'output', 'cause', 'note', 'stringEquals', 'customerReference'],
]);

/** The keys of these are names that users chose, and a state may well be called `input`. */
const BY_NAME = new Set(['states', 'functionweights']);

const PLATFORM_ANNOTATION = /^(isomer\.dev|fission\.io|deployment\.kubernetes\.io|prometheus\.io|meta\.helm\.sh)\//;
/** These hold a copy of the object, or a digest by which a guess at a secret could be tested. */
const TELLING_ANNOTATION = /applied|openwhisk|checksum|master|\/(fetcher-key|keys)$/;

/** Anyone may put anything into an annotation, so only the platform's own keep their values. */
function annotationsOf(given: object, redact: Redact): object {
  const isKept = (name: string) => PLATFORM_ANNOTATION.test(name) && !TELLING_ANNOTATION.test(name);
  const others = Object.entries(given).filter(([name]) => !name.endsWith('/last-applied-configuration'));
  return Object.fromEntries(others.map(([name, value]) => [name, isKept(name) ? redact(String(value)) : REDACTED]));
}

function isHidden(name: string, value: unknown, parent: string): boolean {
  if (value === null || value === '' || BY_NAME.has(parent)) return false;
  // A container's last words.
  if (USERS_OWN.has(name) || (name === 'message' && parent === 'terminated')) return true;
  // A trigger's `spec.secret` is only the name of one.
  return typeof value === 'string' && isSecretName(name) && !(name === 'secret' && parent === 'spec');
}

/** A copy of a Kubernetes object with its structure and state, and nothing that a user may have put a secret into. */
export function sanitizeObject(value: unknown, redact: Redact, parent = ''): unknown {
  if (typeof value === 'string') return redact(value);
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => sanitizeObject(item, redact, parent));
  if (parent === 'annotations') return annotationsOf(value, redact);
  return Object.fromEntries(
    Object.entries(value)
      .filter(([name]) => name !== 'managedFields')
      .map(([name, item]) => [name, isHidden(name, item, parent) ? REDACTED : sanitizeObject(item, redact, name)]),
  );
}

function jsonIn(line: string): unknown {
  try {
    return line.startsWith('{') ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

/** Services redact their own lines, but a release before that did not, and neither does Node as it crashes. */
export function sanitizeLog(log: string, redact: Redact): string {
  let result = '';
  // Lines of plain text go together, since a key spans several.
  let plain = '';
  for (const line of log.split('\n').filter(Boolean)) {
    const record = jsonIn(line);
    if (!record) {
      plain += `${line}\n`;
      continue;
    }
    result += `${plain && `${redact(plain.trimEnd())}\n`}${JSON.stringify(redactValue(record, redact))}\n`;
    plain = '';
  }
  return result + redact(plain);
}
