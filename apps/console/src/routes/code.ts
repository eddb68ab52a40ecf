import { ANNOTATIONS, packages } from '@isomer/api';
import { type Context, Hono } from 'hono';
import { z } from 'zod';
import type { ArchiveKind, CodeFile, CodeListing } from '../contract/index.ts';
import { mustFind } from '../find.ts';
import { type ArchiveRequest, withArchive } from '../functions/archive.ts';
import { functionAt } from '../functions/release.ts';
import { contentOf, readStart } from '../http/content.ts';
import { refuse } from '../http/failures.ts';
import { nameIn, objectName, queryOf } from '../http/input.ts';
import type { UserEnv } from '../user.ts';

const MAX_FILES = 2000;
const MAX_FILE_BYTES = 512 * 1024;
const KINDS = ['deployment', 'source'] as const satisfies ArchiveKind[];
const DEPENDENCY = /(^|\/)(node_modules|site-packages|__pycache__|vendor|[^/]+\.dist-info)\//;
const USUAL_ENTRIES = ['index', 'main', 'handler', 'app'];

const codeQuery = z.object({ archive: z.enum(KINDS).optional(), release: objectName.optional() });

async function locate(c: Context<UserEnv>) {
  const { platform } = c.var;
  const { archive, release } = queryOf(c, codeQuery);
  const fn = await functionAt(platform, nameIn(c, 'name'), release);
  const packageName = fn.spec.package.packageref?.name;
  if (!packageName) throw refuse('NO_CODE', `Function "${fn.metadata.name}" has no package: its code is an image.`);
  const pkg = await mustFind(platform, packages, packageName);
  const archives = KINDS.filter((kind) => pkg.spec[kind]?.literal || pkg.spec[kind]?.url || pkg.spec[kind]?.oci);
  const kind = archive ?? archives[0] ?? 'deployment';
  const loneName = pkg.metadata.annotations?.[ANNOTATIONS.filename] || fn.metadata.name;
  const request: ArchiveRequest = { pkg, kind, loneName, signal: c.req.raw.signal };
  return { fn, archives, request };
}

/** Runtimes spell an entry point as `file`, `file.export` or `module.function`. */
function entryAmong(paths: readonly string[], entryPoint = ''): string | undefined {
  const module = entryPoint.replace(/^\.\//, '').replace(/[.:#][^./]*$/, '');
  const byStem = Map.groupBy(paths, (path) => path.replace(/\.([cm]?[jt]s|py)$/, ''));
  const stems = [module, module.replaceAll('.', '/'), ...USUAL_ENTRIES];
  return stems.flatMap((stem) => byStem.get(stem) ?? [])[0] ?? paths[0];
}

export const codeRoutes = new Hono<UserEnv>()
  .get('/functions/:name/code', async (c) => {
    const { fn, archives, request } = await locate(c);
    using _ = c.var.take('archives');
    const sizes = await withArchive(c.var.platform, request, (archive) => archive.sizes);
    const { own = [], others = [] } = Object.groupBy(sizes.keys(), (path) =>
      DEPENDENCY.test(path) ? 'others' : 'own',
    );
    // Python's dependencies lie beside the code, and must not crowd its top folder out.
    const topFirst = own.sort().sort((a, b) => Number(a.includes('/')) - Number(b.includes('/')));
    const paths = [...topFirst.slice(0, MAX_FILES).sort(), ...others.sort()].slice(0, MAX_FILES);
    return c.json({
      package: request.pkg.metadata.name,
      archive: request.kind,
      archives,
      files: paths.map((path) => ({ path, size: sizes.get(path) ?? 0 })),
      omitted: sizes.size - paths.length,
      entry: entryAmong(paths, fn.spec.package.functionName),
    } satisfies CodeListing);
  })
  .get('/functions/:name/code/file', async (c) => {
    const { path } = queryOf(c, z.object({ path: z.string().max(1024) }));
    const { request } = await locate(c);
    using _ = c.var.take('archives');
    const { base64, ...content } = await withArchive(c.var.platform, request, async ({ sizes, read }) => {
      if (!sizes.has(path))
        throw refuse('NOT_FOUND', `The ${request.kind} archive has no file ${JSON.stringify(path)}.`);
      return contentOf(await readStart(read(path), MAX_FILE_BYTES), sizes.get(path));
    });
    return c.json({ path, ...content } satisfies CodeFile);
  });
