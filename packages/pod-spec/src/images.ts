const OWN_RUNTIME = /(^|\/)isomer[-/][a-z0-9]+-env(:[^/@]+)?(@[^/]+)?$/;

/** Whether an image is `…/isomer-<language>-env` or `…/isomer/<language>-env`, in whichever registry it is mirrored. */
export function isOwnRuntime(image: string): boolean {
  return OWN_RUNTIME.test(image);
}
