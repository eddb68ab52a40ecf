import type { Platform } from '@isomer/platform-client';
import type { NODE_RUNTIME_IMAGE_KEY, PublishedImage } from '@isomer/protocol/discovery';
import type { Terminal } from '../output/terminal.ts';

export type { Address, Endpoint } from '@isomer/platform-client';

/** The platform that a command works on. */
export interface Target extends Platform {
  description: string;
  terminal: Terminal;
  /** An image for Environments that was installed with the platform. Standalone has none. */
  publishedImage?(key: PublishedImage | typeof NODE_RUNTIME_IMAGE_KEY): Promise<string | undefined>;
}
