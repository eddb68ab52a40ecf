import { ANNOTATIONS, type KubeObject } from '@isomer/api';
import { toggle, type Values } from '../framework/flags.ts';

export const apiKeyFlag = {
  'require-api-key': toggle(
    'callers from outside need a key from `apikey create`; --require-api-key=false undoes that',
  ),
};

export function applyApiKey({ metadata }: KubeObject, { 'require-api-key': on }: Values<typeof apiKeyFlag>): void {
  if (on) metadata.annotations = { ...metadata.annotations, [ANNOTATIONS.requireApiKey]: 'true' };
  if (on === false) delete metadata.annotations?.[ANNOTATIONS.requireApiKey];
}
