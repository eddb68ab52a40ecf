import { STEP_HEADERS } from '@isomer/protocol/workflow-api';
import { decompress, isCompressed, parserFor, RejectedBody, tooLarge } from './decode.ts';
import { replyText } from './own-replies.ts';
import type { FunctionRequest } from './request.ts';
import type { FunctionResponse } from './response.ts';

/** Fills `request.rawBody` and goes on, or answers 413. */
export function receiveBody(
  request: FunctionRequest,
  response: FunctionResponse,
  limit: number,
  next: () => void,
): void {
  if (Number(request.headers['content-length']) > limit) {
    reject(response, tooLarge(limit));
    return;
  }
  if (request.awaitsContinue) {
    request.awaitsContinue = false;
    response.writeContinue();
  }
  request.collect(limit, (fits) => (fits ? next() : reject(response, tooLarge(limit))));
}

/** Fills `request.body` if its content type has a parser and goes on, or answers with what is wrong with it. */
export function parseBody(request: FunctionRequest, response: FunctionResponse, limit: number, next: () => void): void {
  // A workflow's step may be given null, or a Map's item such as 7.
  const parse = parserFor(request.headers['content-type'], { takesAnyJson: STEP_HEADERS.run in request.headers });
  const encoding = request.headers['content-encoding'];
  const accept = (bytes: Buffer) => {
    try {
      request.body = parse?.(bytes);
    } catch (error) {
      reject(response, error);
      return;
    }
    next();
  };
  if (!parse || !isCompressed(encoding)) accept(request.rawBody);
  else decompress(request.rawBody, encoding, limit).then(accept, (error) => reject(response, error));
}

function reject(response: FunctionResponse, error: unknown): void {
  if (error instanceof RejectedBody) replyText(response, error.status, error.message);
  else replyText(response, 400, `The request body could not be read: ${error}`);
}
