// Stops a page's commands from reaching, by mistake, anything but the platform that the test started.
import { cliArguments, type Step } from './steps.ts';

/** Where the manual says that functions are served. The test's own port takes its place. */
export const DEFAULT_ADDRESS = /\b(?:127\.0\.0\.1|localhost):8888\b/g;

/** Only `curl` and `kubectl` connect to anything, and `kubectl` is given the platform's kubeconfig. */
const PROGRAMS = 'curl kubectl awk cat cd cmp cp cut echo export grep head ls mkdir openssl printf rm sed tail';
const ADDRESS = /\b[a-z]+:\/\/(?!OURS\b)[^\s'"]*|\b(?:[\w-]+\.[\w.-]+|localhost):\d+/;
const OTHER_KUBECONFIG = /(?:KUBECONFIG=|--kubeconfig[= ])(?!~\/\.isomer\/kubeconfig\b)/;

/** A variable can hold only what the platform has printed. */
const isOurUrl = (word: string) => /^(?:http:\/\/OURS\b|\$\w+$)/.test(word.replace(DEFAULT_ADDRESS, 'OURS'));

/** Why the step must not be run, if it must not. */
export function objectionTo({ source, commands }: Step): string | undefined {
  const address = ADDRESS.exec(source.replace(DEFAULT_ADDRESS, 'OURS'))?.[0];
  if (address) return `it names ${address}, which is not the platform`;
  if (commands.some(([program, ...words]) => program === 'curl' && !words.some(isOurUrl)))
    return "curl's address is not the platform's";
  if (OTHER_KUBECONFIG.test(source)) return "it names a kubeconfig that is not the platform's";
  if (source.includes('`')) return 'it has a backtick, which may start any program';
  const isAllowed = (words: string[]) =>
    words[0] !== 'sudo' && (cliArguments(words) || PROGRAMS.split(' ').includes(words[0] ?? ''));
  const other = commands.find((words) => !isAllowed(words));
  return other && `it starts ${other.slice(0, 2).join(' ')}`;
}
