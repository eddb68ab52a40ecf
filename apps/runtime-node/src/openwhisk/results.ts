import {
  APPLICATION_ERROR,
  DEVELOPER_ERROR,
  MAX_RESULT_BYTES,
  type Outcome,
  SUCCESS,
} from '@isomer/protocol/openwhisk';
import { util } from '../builtins.ts';
import { missingModule } from '../load/load-error.ts';
import type { Main } from './code.ts';
import { serializeError } from './preinstalled.ts';

export type Verdict = Pick<Outcome, 'statusCode' | 'result'>;

export const developerError = (error: string): Verdict => ({ statusCode: DEVELOPER_ERROR, result: { error } });

/** A throw is the developer's error, and a rejection the application's. */
export async function callMain(main: Main, argument: unknown): Promise<Verdict> {
  try {
    const settled = Promise.resolve(main(argument)).catch((reason) => {
      if (reason instanceof Error) console.error(missingModule(reason) ?? reason);
      return { error: typeof reason === 'object' ? serializeError(reason ?? {}) : reason || {} };
    });
    return judge(await settled);
  } catch (error) {
    console.error(error);
    return developerError(`An error has occurred: ${describe(error)}`);
  }
}

function describe(error: unknown): string {
  if (error instanceof Error) return missingModule(error) ?? `${error}`;
  return typeof error === 'string' ? error : util.inspect(error);
}

/** Goes by the value's JSON, in which an `error` that is undefined is no key. */
function judge(value: unknown = {}): Verdict {
  const text = JSON.stringify(value) ?? '';
  if (!/^[[{]/.test(text)) return developerError('The action did not return a dictionary or array.');
  const bytes = Buffer.byteLength(text);
  if (bytes > MAX_RESULT_BYTES) {
    const error = `The action produced a response that exceeded the allowed length: ${bytes} > ${MAX_RESULT_BYTES} bytes.`;
    return { statusCode: APPLICATION_ERROR, result: { error } };
  }
  const result = JSON.parse(text);
  if (Object.hasOwn(result, 'error')) return { statusCode: APPLICATION_ERROR, result: { error: result.error } };
  return { statusCode: SUCCESS, result };
}
