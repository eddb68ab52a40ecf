import type { Platform } from '@isomer/platform-client';
import type { PublishedImage } from '@isomer/protocol/discovery';
import type { Terminal } from '../output/terminal.ts';

export type { Address, Endpoint } from '@isomer/platform-client';

/** The platform that a command works on. */
export interface Target extends Platform {
  description: string;
  terminal: Terminal;
  /** The image of the Node.js runtime that was installed with the platform, if it has one. */
  nodeRuntimeImage(): Promise<string | undefined>;
  /** The same for its other images. Standalone has none. */
  publishedImage?(key: PublishedImage): Promise<string | undefined>;
}
