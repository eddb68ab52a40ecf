import { type Claim, type ClaimSecrets, unseal } from '@isomer/protocol/fetcher';
import { Failure } from './failure.ts';

/** One part of a path. */
const SEGMENT = /^(?!\.\.?$)[^/\\\0]{1,255}$/;

const isText = (value: unknown): value is string => typeof value === 'string';
const isName = (value: unknown) => isText(value) && SEGMENT.test(value);

/** Checked by hand: a schema library would double the time that the fetcher takes to start. */
const CHECKS: Record<string, (claim: Partial<Claim>) => boolean> = {
  id: ({ id }) => isText(id) && id !== '' && id.length <= 1024,
  podUid: ({ podUid }) => isText(podUid),
  function: ({ function: fn }) => [fn?.name, fn?.namespace, fn?.uid].every(isName),
  'code.sha256': ({ code }) => isText(code?.sha256) && /^[0-9a-f]{64}$/.test(code.sha256),
  'code.filename': ({ code }) => code?.filename === undefined || isText(code.filename),
  'code.source': ({ code }) => {
    const { literal, archiveId }: Record<string, unknown> = { ...code?.source };
    return literal === undefined ? isText(archiveId) : isText(literal);
  },
  entryPoint: ({ entryPoint }) => isText(entryPoint),
  envVersion: ({ envVersion }) => Number.isInteger(envVersion),
  keepArchive: ({ keepArchive }) => typeof keepArchive === 'boolean',
  sealed: ({ sealed }) => isText(sealed),
};

export function parseClaim(body: Buffer): Claim {
  let claim: Partial<Claim>;
  try {
    claim = JSON.parse(body.toString()) ?? {};
  } catch {
    throw new Failure('BadRequest', 'The claim is not JSON.');
  }
  const wrong = Object.keys(CHECKS).filter((field) => !CHECKS[field]?.(claim));
  if (wrong.length > 0) throw new Failure('BadRequest', `The claim has no valid ${wrong.join(', ')}.`);
  return claim as Claim;
}

export function openSecrets(claim: Claim, keys: readonly Buffer[]): ClaimSecrets {
  for (const key of keys) {
    const secrets = unseal(claim, key);
    if (secrets) return checkPaths(secrets);
  }
  throw new Failure('BadRequest', "The claim's secrets were not sealed for this pod and claim with this pod's key.");
}

function checkPaths(secrets: ClaimSecrets): ClaimSecrets {
  const stray = secrets.files.find(
    ({ root, path }) => !['secrets', 'configs'].includes(root) || !path.split('/').every(isName),
  );
  if (!stray) return secrets;
  throw new Failure('BadRequest', `${JSON.stringify(`/${stray.root}/${stray.path}`)} is not in /secrets or /configs.`);
}
