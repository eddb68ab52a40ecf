import type { HttpBindings } from '@hono/node-server';
import type { Clock } from '@isomer/service';
import type { Context } from 'hono';
import type { Limits } from '../limits.ts';
import type { Writer } from '../objects/writer.ts';
import type { Store } from '../storage/store.ts';

export type NodeEnv = { Bindings: HttpBindings };
export type Call = Context<NodeEnv>;

/** What every handler works with. */
export interface Backend {
  store: Store;
  writer: Writer;
  clock: Clock;
  limits: Limits;
  /** For each open watch, the function that ends it. */
  watches: Set<() => void>;
}
