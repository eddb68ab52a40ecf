/** The store's connections and migrations, for a program that keeps tables of its own. */
export { engineFor } from '../open.ts';
export { Batcher } from './batcher.ts';
export { Database, type Schema } from './database.ts';
export type { Engine, TypeNames } from './engine.ts';
export type { Migration } from './migrations.ts';
