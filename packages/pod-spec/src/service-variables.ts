import { INVOKE_TOKEN_FILE, INVOKE_VARIABLES, POD_FOLDERS } from '@isomer/protocol/fetcher';
import type { FunctionServices } from '@isomer/protocol/runtime';
import { STATE_TOKEN_FILE, STATE_TOKEN_PATH_VARIABLE, STATE_URL_VARIABLE } from '@isomer/protocol/state-api';
import type { V1EnvVar } from '@kubernetes/client-node';

/** The same for every function, so that none needs a pool of its own. The fetcher writes the files with the claim. */
export function serviceVariables({ stateUrl, invokeUrl }: FunctionServices, isOwnRuntime: boolean): V1EnvVar[] {
  const variables: V1EnvVar[] = [];
  if (stateUrl) {
    variables.push(
      { name: STATE_URL_VARIABLE, value: stateUrl },
      { name: STATE_TOKEN_PATH_VARIABLE, value: `${POD_FOLDERS.code}/${STATE_TOKEN_FILE}` },
    );
  }
  if (invokeUrl && !isOwnRuntime) {
    variables.push(
      { name: INVOKE_VARIABLES.url, value: invokeUrl },
      { name: INVOKE_VARIABLES.tokenPath, value: `${POD_FOLDERS.code}/${INVOKE_TOKEN_FILE}` },
    );
  }
  return variables;
}
