import type { Tenancy } from '@isomer/controller';
import { keysFromMasters, type Masters } from '@isomer/hmac-auth';
import { mastersOf } from '@isomer/protocol/tenancy';

const SERVICE = 'storagesvc';

export interface Tenants extends Pick<Tenancy, 'serves' | 'tenantOf' | 'keyGenerationOf' | 'onChange'> {
  /** False in the `static` mode, where storage takes archives for any namespace. */
  areEnabled: boolean;
}

export function tenantsOf(tenancy: Tenancy): Tenants {
  const areEnabled = tenancy.hasTenants;
  return {
    areEnabled,
    serves: (namespace) => !areEnabled || tenancy.serves(namespace),
    tenantOf: (namespace) => tenancy.tenantOf(namespace),
    keyGenerationOf: (namespace) => tenancy.keyGenerationOf(namespace),
    onChange: (listener) => tenancy.onChange(listener),
  };
}

/** The service-wide keys, and those of the present generation of the namespace that a request claims. */
export function keysFor(masters: Masters, tenants: Tenants): ReturnType<typeof keysFromMasters> {
  const serviceWide = keysFromMasters(masters, SERVICE)(undefined);
  return (namespace) => {
    if (!namespace) return serviceWide;
    const derived = mastersOf(masters, tenants.keyGenerationOf(namespace));
    // Without the filter, a generation's master would have a service-wide key of its own.
    const own = keysFromMasters(derived, SERVICE, { namespaced: true })(namespace).filter((key) => key.namespace);
    return [...own, ...serviceWide];
  };
}
