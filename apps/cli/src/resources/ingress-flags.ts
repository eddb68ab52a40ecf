import type { HttpTrigger } from '@isomer/api';
import { anyGiven, choice, pairs, parsePair, repeated, text, toggle, type Values } from '../framework/flags.ts';
import { assignGiven, usageError } from './shared-flags.ts';

const routeConfigFlags = {
  'route-provider': choice(['ingress', 'gateway'], 'on a cluster: the kind of object that exposes the route'),
  'route-host': repeated(text('host', "that object's host name")),
  'route-path': text('path', "that object's path"),
  'route-annotation': pairs('an annotation for that object'),
  'route-tls': text('secret', "the Ingress's TLS Secret"),
  gateway: repeated(text('[namespace/]name', 'a Gateway to attach to')),
};

const hidden = true;

/** Fission has deprecated these. */
const ingressConfigFlags = {
  createingress: toggle('create an Ingress', { hidden }),
  ingressrule: { placeholder: 'host=path', help: "the Ingress's rule", hidden, parse: parsePair },
  ingressannotation: pairs('an annotation for the Ingress', { hidden }),
  ingresstls: text('secret', "the Ingress's TLS Secret", { hidden }),
};

export const ingressFlags = { ...routeConfigFlags, ...ingressConfigFlags };

function parentRef(gateway: string) {
  const [name = '', namespace] = gateway.split('/').reverse();
  return { name, ...(namespace && { namespace }) };
}

export function applyIngress({ spec }: HttpTrigger, flags: Values<typeof ingressFlags>): void {
  if (anyGiven(routeConfigFlags, flags)) {
    const provider = flags['route-provider'] ?? spec.routeConfig?.provider;
    if (!provider) throw usageError('The --route-… flags and --gateway need a provider.', 'Add --route-provider.');
    spec.routeConfig = assignGiven(spec.routeConfig ?? { provider }, {
      provider,
      hostnames: flags['route-host'],
      path: flags['route-path'],
      annotations: flags['route-annotation'] && Object.fromEntries(flags['route-annotation']),
      tls: flags['route-tls'],
      gateway: flags.gateway && { parentRefs: flags.gateway.map(parentRef) },
    });
  }
  if (anyGiven(ingressConfigFlags, flags)) {
    assignGiven(spec, { createingress: flags.createingress });
    spec.ingressconfig = assignGiven(spec.ingressconfig ?? {}, {
      host: flags.ingressrule?.[0],
      path: flags.ingressrule?.[1],
      annotations: flags.ingressannotation && Object.fromEntries(flags.ingressannotation),
      tls: flags.ingresstls,
    });
  }
}
