import { describeError } from '@isomer/service';
import jsonPatch, { type Operation } from 'fast-json-patch';
import { ApiError, badRequest } from '../status.ts';
import { checkDepth, isObject } from './json.ts';

const MAX_OPERATIONS = 1000;
const OPERATIONS: unknown[] = ['add', 'remove', 'replace', 'move', 'copy', 'test'];

function refusal(index: number, why: string): ApiError {
  const message = `operation ${index + 1} of the JSON patch failed: ${why}`;
  return new ApiError('Invalid', message, { causes: [{ reason: 'FieldValueInvalid', field: 'patch', message }] });
}

function applyOperation(document: unknown, operation: Operation, index: number): unknown {
  if (!OPERATIONS.includes(operation.op)) throw refusal(index, `"op" must be one of ${OPERATIONS.join(', ')}`);
  try {
    return jsonPatch.applyOperation(document, operation, true).newDocument;
  } catch (error) {
    // After its first line the library's message quotes the whole document, which may be a Secret.
    throw refusal(index, `${operation.op} ${JSON.stringify(operation.path)}: ${describeError(error).split('\n')[0]}`);
  }
}

/** RFC 6902. Copies may add up to `maxCopiedBytes`: each one can double the document. */
export function applyJsonPatch(target: unknown, patch: unknown, maxCopiedBytes: number): unknown {
  if (!Array.isArray(patch) || !patch.every(isObject)) throw badRequest('a JSON patch is a list of operations');
  if (patch.length > MAX_OPERATIONS) {
    throw new ApiError('RequestEntityTooLarge', `a JSON patch may have at most ${MAX_OPERATIONS} operations`);
  }
  let document: unknown = jsonPatch.deepClone(target);
  let copiedBytes = 0;
  const operations: Operation[] = jsonPatch.deepClone(patch);
  for (const [index, operation] of operations.entries()) {
    document = applyOperation(document, operation, index);
    if (operation.op !== 'copy') continue;
    copiedBytes += JSON.stringify(jsonPatch.getValueByPointer(document, operation.from) ?? null).length;
    if (copiedBytes > maxCopiedBytes) throw refusal(index, `its copies add more than ${maxCopiedBytes} bytes`);
  }
  checkDepth(document);
  return document;
}
