import { z } from 'zod';
import { parseDocument, type Registry } from './registry.ts';

const MAX_LAYERS = 256;
const MAX_NESTED_INDEXES = 3;
const ARCHITECTURE = process.arch === 'x64' ? 'amd64' : process.arch;

const descriptor = z.object({
  digest: z.string().regex(/^sha256:[a-f0-9]{64}$/),
  size: z.int().min(0),

  platform: z.object({ os: z.string().optional(), architecture: z.string().optional() }).optional(),
});
const manifest = z.union([
  z.object({ layers: z.array(descriptor).max(MAX_LAYERS) }),
  z.object({ manifests: z.array(descriptor) }),
]);

export type Descriptor = z.output<typeof descriptor>;

/** Most code is the same on every platform, so any Linux image will do where ours is missing. */
function imageFor(choices: readonly Descriptor[]): Descriptor {
  const linux = choices.filter(({ platform }) => (platform?.os || 'linux') === 'linux');
  const chosen = linux.find(({ platform }) => platform?.architecture === ARCHITECTURE) ?? linux[0];
  if (!chosen) throw new Error('it has no image for Linux');
  return chosen;
}

/** The layers of the image with this tag or digest, lowest first. */
export async function layersOf(registry: Registry, version: string, depth = 0): Promise<Descriptor[]> {
  const what = `the manifest of an image with at most ${MAX_LAYERS} layers`;
  const found = parseDocument(manifest, await registry.manifest(version), what);
  if ('layers' in found) return found.layers;
  if (depth === MAX_NESTED_INDEXES) throw new Error('its indexes are nested too deeply');
  return layersOf(registry, imageFor(found.manifests).digest, depth + 1);
}
