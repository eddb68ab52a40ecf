const OWN_RUNTIME = /(^|\/)isomer[-/][a-z0-9]+-env(:[^/@]+)?(@[^/]+)?$/;
const OWN_BUILDER = /(^|\/)isomer[-/][a-z0-9]+-builder(:[^/@]+)?(@[^/]+)?$/;

/** Our images need nothing more, so their pods pass the `restricted` Pod Security Standard. */
export const OWN_IMAGE_SECURITY = { runAsNonRoot: true, capabilities: { drop: ['ALL'] } };

/** Whether an image is `…/isomer-<language>-env` or `…/isomer/<language>-env`, in whichever registry it is mirrored. */
export function isOwnRuntime(image: string): boolean {
  return OWN_RUNTIME.test(image);
}

export function isOwnBuilder(image: string): boolean {
  return OWN_BUILDER.test(image);
}
