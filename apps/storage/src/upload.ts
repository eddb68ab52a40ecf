import type { IncomingHttpHeaders } from 'node:http';
import { finished, type Readable } from 'node:stream';
import { FILE_SIZE_HEADER, UPLOAD_FIELD } from '@isomer/protocol/storage';
import { describeError } from '@isomer/service';
import busboy, { type Busboy } from 'busboy';
import type { Caller } from './access.ts';
import type { ArchiveRecord } from './backends/backend.ts';
import { bounded } from './bounded.ts';
import { badRequest, tooLarge } from './failures.ts';
import { newUploadId } from './ids.ts';
import type { Intake } from './intake.ts';

function badForm(cause: unknown) {
  return badRequest(`Send a multipart form with a file in "${UPLOAD_FIELD}" (${describeError(cause)}).`);
}

function declaredSize(headers: IncomingHttpHeaders, maxBytes: number): number {
  const size = String(headers[FILE_SIZE_HEADER]);
  if (!/^\d+$/.test(size)) throw badRequest("Set the header X-File-Size to the file's size in bytes.");
  if (Number(size) > maxBytes) throw tooLarge(maxBytes);
  return Number(size);
}

function openForm(headers: IncomingHttpHeaders): Busboy {
  try {
    return busboy({ headers, limits: { parts: 16, fields: 0 } });
  } catch (cause) {
    throw badForm(cause);
  }
}

async function* uploadedFile(form: Busboy, body: Readable): AsyncGenerator<Uint8Array> {
  try {
    yield* await new Promise<Readable>((resolve, reject) => {
      form.on('file', (field, file) => {
        // The form reports the same error, and so does reading the file.
        file.on('error', () => {});
        if (field === UPLOAD_FIELD) resolve(file);
        else file.resume();
      });
      form.on('error', reject).on('close', () => reject(new Error('there is none')));
      // Not `pipeline`, which would destroy the request along with the form, and leave no way to answer it.
      body.pipe(form, { end: false });
      // Not `end`, which waits for ever on a file that began after the closing boundary. This fails only an open file.
      finished(body, (error) => (error ? form.destroy(error) : form.write('', () => form.destroy())));
    });
  } catch (cause) {
    throw badForm(cause);
  } finally {
    body.unpipe(form).resume();
  }
}

/** Streams the file in a multipart form into the backend. */
export function storeUpload(
  intake: Intake,
  caller: Caller,
  headers: IncomingHttpHeaders,
  maxBytes: number,
): Promise<ArchiveRecord> {
  const declared = declaredSize(headers, maxBytes);
  const wrongSize = () => badRequest(`The file does not have the ${declared} bytes that X-File-Size says.`);
  const content = bounded(uploadedFile(openForm(headers), caller.body()), declared, wrongSize);
  const accept = ({ size }: { size: number }) => {
    if (size !== declared) throw wrongSize();
  };
  return intake.put(newUploadId(caller.namespace), content, accept, declared);
}
