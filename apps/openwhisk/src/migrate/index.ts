export { environmentFor } from '../entities/action-function.ts';
export { ENTITY_ANNOTATIONS } from '../entities/mapping.ts';
export { readCouchdb, readCouchdbExport } from './couchdb.ts';
export type { Connection } from './http.ts';
export { Inventory, type Remark } from './inventory.ts';
export { readManifest } from './manifest/read.ts';
export type { YamlFile } from './manifest/shape.ts';
export { isWanted, type NamespacePlan, planMigration, type Unit } from './plan.ts';
export { readRest } from './rest.ts';
