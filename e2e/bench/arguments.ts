import { parseArgs } from 'node:util';
import { SCENARIOS } from './scenarios.ts';

export const USAGE = `Usage: ./dev bench [--smoke] [${Object.keys(SCENARIOS).join('|')}]...
       ./dev bench [--smoke] --router-url URL --node-image IMAGE [--namespace NAME] [--platform-namespace NAME]

The second form measures Isomer or Fission as installed on the cluster that KUBECONFIG names.`;

export interface InstalledArguments {
  routerUrl: string;
  nodeImage: string;
  namespace: string;
  platformNamespace: string;
}

export interface Arguments {
  smoke: boolean;
  names: string[];
  installed?: InstalledArguments;
}

/** Throws an error that says what is wrong with them. */
export function parseArguments(args: string[]): Arguments {
  const text = { type: 'string' } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      smoke: { type: 'boolean' },
      'router-url': text,
      'node-image': text,
      namespace: text,
      'platform-namespace': text,
    },
  });
  // `scale` has the figures of tenants too.
  const names = positionals.map((name) => (name === 'tenants' ? 'scale' : name));
  const { smoke = false, ...cluster } = values;
  const unknown = names.find((name) => !Object.hasOwn(SCENARIOS, name));
  if (unknown !== undefined) throw new Error(`There is no scenario "${unknown}".`);
  if (Object.keys(cluster).length === 0) return { smoke, names };

  const { 'router-url': routerUrl = '', 'node-image': nodeImage } = cluster;
  const { namespace = 'default', 'platform-namespace': platformNamespace = 'fission' } = cluster;
  if (names.length > 0) throw new Error('Scenarios start their own platform, so they take no other flag than --smoke.');
  if (URL.parse(routerUrl)?.protocol !== 'http:') throw new Error('--router-url must be an http:// URL.');
  if (!nodeImage) throw new Error("--node-image must name the platform's Node.js runtime.");
  return { smoke, names, installed: { routerUrl, nodeImage, namespace, platformNamespace } };
}
