import { stringify } from 'yaml';
import { fissionResources } from '../src/index.ts';
import { POLICIES } from './cel/kinds.ts';
import { customResourceDefinition } from './crds.ts';
import { admissionPolicy } from './policies.ts';

export const GENERATE_COMMAND = 'node packages/api/scripts/generate.ts';

export const folder = new URL('../../../infra/chart/generated/', import.meta.url);

function toYaml(objects: readonly object[]): string {
  // Kubernetes' tools read YAML 1.1, in which a bare `on` or `y` is a boolean.
  const options = { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 } as const;
  const documents = objects.map((object) => stringify(object, options));
  return `# Generated from packages/api by \`${GENERATE_COMMAND}\`.\n${documents.join('---\n')}`;
}

/** The chart's generated files, as they should be. */
export function chartFiles(): { file: URL; text: string }[] {
  const fileOf = (name: string, objects: object[]) => ({
    file: new URL(`${name}.yaml`, folder),
    text: toYaml(objects),
  });
  return [
    ...fissionResources.map((resource) => fileOf(`crds/${resource.plural}`, [customResourceDefinition(resource)])),
    ...Object.entries(POLICIES).map(([name, policy]) => fileOf(`policies/${name}`, admissionPolicy(name, policy))),
  ];
}
