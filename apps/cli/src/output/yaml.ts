import { Document, visit } from 'yaml';
import { escapeForTerminal } from './printable.ts';

export function toYaml(value: unknown): string {
  // Kubernetes reads YAML 1.1, in which a bare `no` or `on` is a boolean.
  const document = new Document(value, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && escapeForTerminal(node.value) !== node.value) node.type = 'QUOTE_DOUBLE';
    },
  });
  return escapeForTerminal(document.toString({ lineWidth: 0 }));
}
