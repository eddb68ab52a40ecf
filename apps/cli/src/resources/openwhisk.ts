import { publishedUrl } from '../target/published.ts';
import type { Target } from '../target/target.ts';

export const NO_OPENWHISK = "The platform does not serve OpenWhisk's API.";

export const howToEnableOpenwhisk = ({ kind }: Target) =>
  kind === 'cluster'
    ? 'The operator can set openwhisk.enabled=true in the chart.'
    : 'Restart `isomer up`, without OPENWHISK_ENABLED=false.';

export const openwhiskUrlOf = (target: Target) => publishedUrl(target, 'openwhiskUrl');
