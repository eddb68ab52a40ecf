import { InvalidArgumentError } from 'commander';
import { choice, type Flag, integer, text, type Values } from './framework/flags.ts';

/** Fission had a namespace flag for each kind. References cannot cross namespaces, so they all name the same one. */
const kindNamespace: Flag<string> = {
  placeholder: 'name',
  help: 'the namespace',
  hidden: true,
  aliases: [
    'fns',
    'envNamespace',
    'envns',
    'pkgNamespace',
    'pkgns',
    'triggerNamespace',
    'triggerns',
    'canaryNamespace',
    'canaryns',
  ],
  parse(value, previous = value) {
    if (value === previous) return value;
    throw new InvalidArgumentError('A resource and those it refers to share one namespace. Give it once, with -n.');
  },
};

export const globalFlags = {
  namespace: text('name', "the namespace (default: $FISSION_DEFAULT_NAMESPACE, else the target's)", { short: 'n' }),
  fnNamespace: kindNamespace,
  target: choice(
    ['standalone', 'cluster'],
    'where to work (default: $ISOMER_TARGET, else standalone if it is running)',
  ),
  'data-dir': text('folder', "the standalone platform's data (default: $ISOMER_HOME, else ~/.isomer)"),
  'kube-context': text('name', 'work on the cluster of this kubeconfig context'),
  kubeconfig: text('file', 'work on the cluster of this kubeconfig'),
  verbosity: integer('0|1|2', '0 hides progress, 2 adds stack traces (default: 1)', { short: 'v', max: 2 }),
};

export type GlobalValues = Values<typeof globalFlags>;
