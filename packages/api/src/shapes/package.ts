import { z } from 'zod';
import { base64, sha256Digest, text, timestamp } from './fields.ts';
import { conditions, fissionObject } from './metadata.ts';
import { localObjectReference } from './pod.ts';
import { environmentReference } from './references.ts';

const archive = z.object({
  type: z
    .enum(['', 'literal', 'url', 'oci'])
    .describe('A hint only: oci is tried first, then literal, then url.')
    .optional(),
  literal: base64.describe('A zip or a single file, of at most 256 KiB.').optional(),
  url: text('Where to download a zip or a single file.'),
  checksum: z
    .object({ type: text('Always sha256.'), sum: text('The digest in hex.') })
    .describe('What the download from url must match.')
    .optional(),
  oci: z
    .object({
      image: z.string().min(1).describe('An image whose files are the code.'),
      digest: sha256Digest.describe('Pins the image.').optional(),
      subPath: text('The folder of the image that holds the code.'),
      imagePullSecrets: z.array(localObjectReference).optional(),
    })
    .optional(),
});

const spec = z.object({
  environment: environmentReference,
  source: archive.describe('What a build starts from.').optional(),
  deployment: archive.describe('What runs.').optional(),
  buildcmd: text("Replaces the Environment's build command."),
});

const status = z.object({
  buildstatus: z
    .enum(['', 'pending', 'running', 'succeeded', 'failed', 'none'])
    .default('pending')
    .describe('"none" means that there is nothing to build.'),
  buildlog: text('The output of the last build.'),
  lastUpdateTimestamp: timestamp.nullish(),
  contentHash: text('Identifies the source archive or, without one, the deployment archive.'),
  conditions,
});

export const codePackage = fissionObject('Package', spec, status);
export type Package = z.input<typeof codePackage>;
export type Archive = z.input<typeof archive>;
