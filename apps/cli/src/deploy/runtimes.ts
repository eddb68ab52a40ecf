import type { Target } from '../target/target.ts';
import { node } from './node.ts';
import { python } from './python.ts';

/** What `deploy` knows of a language. */
export interface Runtime {
  /** The Environment that it uses, and creates from `image` and `builderImage` if it is missing. */
  environment: string;
  image(target: Target): Promise<string>;
  builderImage(target: Target): Promise<string>;
  extensions: readonly string[];
  /** The file that marks a folder as this language's. */
  manifest: string;
  /** For new functions: how many calls one instance can serve at once. */
  requestsPerPod: number;
  /** Whether the folder names dependencies that would not go with it. */
  needsBuild(folder: string): Promise<boolean>;
  /** What tools have left in the folder, and the function has no use for. `path` is relative to it. */
  isLitter(folder: string, path: string, isSource: boolean): boolean;
  /** A likely reason why the code will not load, if there is one. */
  checkFile(path: string): Promise<string | undefined>;
  checkFolder(path: string): Promise<string | undefined>;
}

export const runtimes: readonly Runtime[] = [node, python];
