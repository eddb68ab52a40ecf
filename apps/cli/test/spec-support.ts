import { join } from 'node:path';
import { toYaml } from '../src/output/yaml.ts';
import { Findings } from '../src/specs/findings.ts';
import { readSpecs } from '../src/specs/read.ts';
import { folderWith } from './support.ts';

export const yamlOf = (...documents) => documents.map(toYaml).join('---\n');
export const object = (kind, name, spec, metadata = {}) => ({
  apiVersion: 'fission.io/v1',
  kind,
  metadata: { name, ...metadata },
  spec,
});

export const environment = object('Environment', 'node', { version: 3, runtime: { image: 'node-env' } });
export const archive = (name, ...include) => ({ kind: 'ArchiveUploadSpec', name, include });
export const pkg = (name, part = 'deployment') =>
  object('Package', name, { environment: { name: 'node' }, [part]: { type: 'url', url: `archive://${name}` } });
export const fn = (name, code, spec = {}, metadata = {}) =>
  object(
    'Function',
    name,
    { environment: { name: 'node' }, package: { packageref: { name: code } }, ...spec },
    metadata,
  );
export const route = (name, functionref) => object('HTTPTrigger', name, { relativeurl: `/${name}`, functionref });

/** The spec directory of a new project that holds these files. */
export function project(files, uid = 'ours') {
  const config = yamlOf({ kind: 'DeploymentConfig', name: 'shop', uid });
  return join(folderWith({ 'specs/fission-deployment-config.yaml': config, ...files }), 'specs');
}

export async function read(specdir) {
  const findings = new Findings();
  const specs = await readSpecs({ specdir }, { namespace: 'default' }, findings);
  return { ...specs, stored: specs.objects.map((spec) => spec.object), findings: findings.all };
}
