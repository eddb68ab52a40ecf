// Keeps a page's commands to the platform that the test started.
import { cliArguments, type Step } from './steps.ts';

/** Where the manual says that functions are served. The test's own port takes its place. */
export const DEFAULT_ADDRESS = /\b(?:127\.0\.0\.1|localhost):8888\b/g;

/** Only `curl` and `kubectl` connect to anything, and `kubectl` is given the platform's kubeconfig. */
const PROGRAMS =
  'curl kubectl awk cat cd cmp cp cut echo export grep head ls mkdir openssl printf rm sed source tail xargs';
const ADDRESS = /\b[a-z]+:\/\/(?!OURS\b)[^\s'"]*|\b(?:[\w-]+\.[\w.-]+|localhost):\d+/;

/** Why the step must not be run, if it must not. */
export function objectionTo({ source, commands }: Step): string | undefined {
  const address = ADDRESS.exec(source.replace(DEFAULT_ADDRESS, 'OURS'))?.[0];
  if (address) return `it names ${address}, which is not the platform`;
  const isAllowed = (words: string[]) =>
    words[0] !== 'sudo' && (cliArguments(words) || PROGRAMS.split(' ').includes(words[0] ?? ''));
  const other = commands.find((words) => !isAllowed(words));
  return other && `it starts ${other.slice(0, 2).join(' ')}`;
}
