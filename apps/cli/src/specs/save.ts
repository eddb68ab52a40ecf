// What `--spec` does with the objects that a command has made.

import { join, relative, resolve } from 'node:path';
import { functions, type KubeObject, type Package, type Resource } from '@isomer/api';
import { PlatformError } from '@isomer/service/errors';
import { statOf } from '../input/files.ts';
import { toYaml } from '../output/yaml.ts';
import type { LocalInputs } from '../resources/manifests.ts';
import { usageError } from '../resources/shared-flags.ts';
import type { Session } from '../session.ts';
import { describeMissing, outsideReferences } from './check.ts';
import { appendDocument, editDocument } from './edit.ts';
import type { SpecLocation } from './files.ts';
import { describePlace, Findings } from './findings.ts';
import { matchPattern } from './globs.ts';
import { type SpecKind, specKindOf } from './kinds.ts';
import { OWN_ANNOTATIONS } from './merge.ts';
import {
  ARCHIVE_PARTS,
  ARCHIVE_SCHEME,
  archiveNameIn,
  identify,
  identityOf,
  isOfKind,
  isPackage,
  type Specs,
} from './model.ts';
import type { Fields } from './paths.ts';
import { ARCHIVE_KIND, readSpecs } from './read.ts';
import { namespacedParts, withoutServerFields } from './read-object.ts';

/** What `isomer deploy` leaves out of a folder too. */
const CREDENTIALS = '.env*';

interface ArchiveDocument {
  kind: string;
  name: string;
  include: string[];
  exclude?: string[];
}

function asWritten(kind: SpecKind, object: KubeObject, isFloating: boolean): Fields {
  const written = withoutServerFields(JSON.parse(JSON.stringify(object)));
  const metadata = written.metadata as KubeObject['metadata'];
  for (const key of OWN_ANNOTATIONS) delete metadata.annotations?.[key];
  if (Object.keys(metadata.annotations ?? {}).length === 0) delete metadata.annotations;
  // Fission's schemas require the field in references, even when it is empty.
  for (const part of isFloating ? namespacedParts(kind, written) : [])
    part.namespace = part === metadata ? undefined : '';
  const { apiVersion, kind: kindName, metadata: _, ...content } = written;
  return { apiVersion, kind: kindName, metadata, ...content };
}

/** A spec directory, open for additions and changes. */
export class SpecWriter {
  readonly #session: Session;
  readonly #specs: Specs;
  readonly #location: SpecLocation;

  private constructor(session: Session, specs: Specs, location: SpecLocation) {
    this.#session = session;
    this.#specs = specs;
    this.#location = location;
  }

  static async open(session: Session, location: SpecLocation): Promise<SpecWriter> {
    const findings = new Findings();
    const specs = await readSpecs(location, { namespace: session.namespaceOn() }, findings);
    // A file that cannot be read may hold the very object.
    if (findings.errors.length > 0) findings.report(session.terminal);
    return new SpecWriter(session, specs, location);
  }

  get namespace(): string {
    return this.#session.namespaceOn();
  }

  /** A copy, to change. */
  find<T extends KubeObject>(resource: Resource<T>, name: string): T | undefined {
    const spec = this.#specs.declared.get(identify(resource, { namespace: this.namespace, name }));
    return spec && isOfKind(spec, resource) ? structuredClone(spec.object) : undefined;
  }

  async #archivesFor(pkg: Package, inputs: LocalInputs): Promise<ArchiveDocument[]> {
    const root = resolve(this.#specs.directory, '..');
    const archives: ArchiveDocument[] = [];
    for (const part of ARCHIVE_PARTS) {
      const { patterns, isFolderRoot } = inputs[part] ?? {};
      if (!patterns) continue;
      const include: string[] = [];
      const isFolder = isFolderRoot && (await statOf(patterns[0] ?? '')).isDirectory();
      for (const pattern of patterns) {
        if ((await matchPattern('.', pattern)).length === 0) {
          throw usageError(`No file matches ${pattern}.`, 'Check the path.');
        }
        include.push(relative(root, isFolder ? join(pattern, '*') : pattern) || '.');
      }
      let name = archiveNameIn(pkg.spec[part]?.url);
      for (let count = 1; name === undefined; count++) {
        const candidate = `${pkg.metadata.name}-${part}${count > 1 ? `-${count}` : ''}`;
        if (!this.#specs.archives.has(candidate)) name = candidate;
      }
      pkg.spec[part] = { type: 'url', url: ARCHIVE_SCHEME + name };
      archives.push({ kind: ARCHIVE_KIND, name, include, ...(isFolder && { exclude: [CREDENTIALS] }) });
    }
    return archives;
  }

  async #writeArchive(archive: ArchiveDocument, file: string): Promise<void> {
    const earlier = this.#specs.archives.get(archive.name);
    if (!earlier) return appendDocument(file, archive);
    const exclude = [...new Set([...earlier.exclude, ...(archive.exclude ?? [])])];
    const before = { include: earlier.include, exclude: earlier.exclude, rootdir: earlier.root };
    return editDocument(earlier.document, before, { include: archive.include, exclude });
  }

  /** Adds objects. With `mayChange`, one that is in the specs already is changed there. */
  async save(objects: readonly KubeObject[], inputs: LocalInputs, { mayChange = false, isDry = false } = {}) {
    const { terminal, globals } = this.#session;
    // As in Fission, a function's package and route go in its file.
    const main = objects.find(({ kind }) => kind === functions.kind) ?? objects[0];
    const file = join(this.#specs.directory, `${specKindOf(main?.kind)?.file}-${main?.metadata.name}.yaml`);
    const entries = [];
    for (const object of objects) {
      const kind = specKindOf(object.kind);
      if (!kind) throw usageError(`Specs have no kind ${object.kind}.`, 'Leave out --spec.');
      const earlier = this.#specs.declared.get(identify(kind.resource, object));
      if (earlier && !mayChange) {
        const message = `${identityOf(earlier)} is in the specs already, at ${describePlace(earlier.document.placeOf())}.`;
        throw new PlatformError('ALREADY_EXISTS', message, { hint: 'Edit it there, or choose another --name.' });
      }
      const archives = isPackage(object) ? await this.#archivesFor(object, inputs) : [];
      const isFloating = earlier?.isFloating ?? !globals.namespace;
      const before = earlier && asWritten(kind, earlier.object, isFloating);
      entries.push({ object, archives, earlier, before, after: asWritten(kind, object, isFloating) });
    }
    if (isDry) {
      const documents = entries.flatMap(({ archives, after }) => [...archives, after]);
      return terminal.write(documents.map(toYaml).join('---\n'));
    }
    for (const { object, archives, earlier, before, after } of entries) {
      const home = earlier?.document.placeOf().file ?? file;
      for (const archive of archives) await this.#writeArchive(archive, home);
      await (earlier ? editDocument(earlier.document, before, after) : appendDocument(home, after));
      terminal.result(`${object.kind} '${object.metadata.name}' saved in ${home}`);
    }
    await this.#warnOfMissing(objects);
  }

  async #warnOfMissing(objects: readonly KubeObject[]): Promise<void> {
    const specs = await readSpecs(this.#location, { namespace: this.namespace }, new Findings());
    const saved = new Set(objects.map((object) => identify({ kind: object.kind ?? '' }, object)));
    for (const reference of outsideReferences(specs)) {
      const isNews = reference.isNeeded && saved.has(identityOf(reference.from));
      if (isNews) this.#session.terminal.warn(describeMissing(specs, reference, 'in the specs'));
    }
  }
}
