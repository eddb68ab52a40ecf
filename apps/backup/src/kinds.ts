import {
  type ConfigMap,
  configMaps,
  environments,
  fissionResources,
  functions,
  type KubeObject,
  namespaces,
  packages,
  type Resource,
  secrets,
  TENANCY_RECORD_LABEL,
  tenants,
} from '@isomer/api';

/** What others refer to comes first. */
export const KINDS = [
  ...new Set([namespaces, tenants, secrets, configMaps, environments, packages, functions, ...fissionResources]),
] as Resource[];

/** If this is the tenant controller's record of a name, that name. */
export const recordedName = ({ kind, metadata }: KubeObject | ConfigMap) =>
  kind === configMaps.kind ? metadata.labels?.[TENANCY_RECORD_LABEL] : undefined;
