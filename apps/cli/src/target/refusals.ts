// Handlers for `.catch`, where the API server's refusal is no failure of the command.
import { errorCode } from '@isomer/service/errors';

/** For a look that only adds detail. */
export function unlessForbidden(error: unknown): undefined {
  if (errorCode(error) !== 'FORBIDDEN') throw error;
  return undefined;
}

/** A cluster may lack the CRD of a kind that nobody there uses. */
export function noneIfUnserved(error: unknown): never[] {
  if (errorCode(error) !== 'CRDS_MISSING') throw error;
  return [];
}
