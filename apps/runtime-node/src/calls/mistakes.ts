// A function with two parameters is given (context, callback). These say so when it seems to expect something else.

const FOREIGN_METHOD = /\.(on|once|send|json|status|end|setHeader|writeHead) is not a function$/;

/** Written for Express or for a WebSocket. */
export function explainForeignArguments(error: unknown): void {
  if (!(error instanceof TypeError && FOREIGN_METHOD.test(error.message))) return;
  console.error(
    'This was a plain HTTP call, so the arguments were (context, callback). For Express-style code, take ' +
      '({ request, response }). For a WebSocket function, connect with a WebSocket client.',
  );
}

/** Only a log line, since Fission ignores this result too, and the callback may still come. */
export function explainIgnoredResult(result: unknown): void {
  if (typeof result !== 'object' || result === null || !('status' in result || 'statusCode' in result)) return;
  console.error(
    'The function returned a result, but it has two parameters, so the call waits for callback(status, body). ' +
      'To answer by returning { status, body }, remove the second parameter.',
  );
}
