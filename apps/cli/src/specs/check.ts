// What is wrong between documents.
import { configMaps, httpTriggers, objectKey, packages, quote, type Resource, secrets } from '@isomer/api';
import { pathOf } from '@isomer/platform-client/routes';
import { overlap } from '../resources/routes.ts';
import { describePlace, type Findings, type Place, suggestion } from './findings.ts';
import { archiveNameIn, identify, identityOf, type Spec, type Specs, specsOf } from './model.ts';
import { type Path, valuesAt } from './paths.ts';

export interface Reference {
  from: Spec;
  resource: Resource;
  namespace: string;
  name: string;
  place: Place;
  isNeeded: boolean;
}

function referencesIn(from: Spec): Reference[] {
  const { kind, object, document } = from;
  const { namespace } = object.metadata;
  const isOptional = (path: Path) => path.slice(0, -1).reduce((at, step) => at[step], Object(object)).optional === true;
  const follow = (patterns: Spec['kind']['needs'], isNeeded: boolean) =>
    Object.entries(patterns ?? {}).flatMap(([pattern, named]) => {
      const resource = typeof named === 'function' ? named(object) : named;
      return valuesAt(object, pattern).flatMap(({ path, value: name }) =>
        typeof name === 'string' && name && !isOptional(path)
          ? [{ from, resource, namespace, name, place: document.placeOf(path), isNeeded }]
          : [],
      );
    });
  return [...follow(kind.needs, true), ...follow(kind.uses, false)];
}

/** References to objects that the specs do not hold. */
export function outsideReferences({ declared }: Specs): Reference[] {
  return [...declared.values()].flatMap(referencesIn).filter((to) => !declared.has(identify(to.resource, to)));
}

/** `where` is where it was looked for. */
export function describeMissing(specs: Specs, { from, resource, name, namespace }: Reference, where: string): string {
  const ofKind = [...specs.declared.values()].filter(({ kind }) => kind.resource === resource);
  const names = ofKind.map(({ object }) => object.metadata);
  const elsewhere = names.find((other) => other.name === name);
  const neighbours = names.filter((other) => other.namespace === namespace).map((other) => other.name);
  const advice = elsewhere
    ? ` There is ${objectKey(elsewhere)}, but an object can refer only to its own namespace, "${namespace}".`
    : suggestion(name, neighbours, 'Add it, or correct the name.');
  return `${identityOf(from)} names ${resource.kind} ${quote(name)}, which is not ${where}.${advice}`;
}

function checkArchiveUse({ declared, archives }: Specs, findings: Findings): void {
  const used = new Set<string>();
  for (const { kind, object, document } of declared.values()) {
    for (const { path, value } of kind.resource === packages ? valuesAt(object, 'spec.*.url') : []) {
      const name = archiveNameIn(value);
      if (name === undefined) continue;
      used.add(name);
      if (archives.has(name)) continue;
      const advice = suggestion(name, archives.keys(), 'Add it, or correct the name.');
      findings.error(document.placeOf(path), `There is no ArchiveUploadSpec ${quote(name)}.${advice}`);
    }
  }
  for (const { name, document } of archives.values()) {
    if (used.has(name)) continue;
    findings.warning(document.placeOf(['name']), `No Package uses archive ${quote(name)}.`);
    archives.delete(name);
  }
}

function checkPackageUse(specs: Specs, findings: Findings): void {
  const used = new Set([...specs.declared.values()].flatMap(referencesIn).map((to) => identify(to.resource, to)));
  for (const spec of specsOf(specs, packages)) {
    if (!used.has(identityOf(spec))) findings.warning(spec.document.placeOf(), `No function uses ${identityOf(spec)}.`);
  }
}

function checkRoutes(specs: Specs, findings: Findings): void {
  for (const routes of Map.groupBy(specsOf(specs, httpTriggers), ({ object }) => pathOf(object)).values()) {
    for (const route of routes) {
      const first = routes.find((other) => overlap(other.object, route.object));
      if (!first || first === route) continue;
      const rival = `${identityOf(first)} at ${describePlace(first.document.placeOf())}`;
      findings.warning(route.document.placeOf(['spec']), `${rival} has the same URL. Only the older one is served.`);
    }
  }
}

export interface Strictness {
  /** False lets a function or a package that is needed come from elsewhere. */
  isStrict: boolean;
  /** Then `checkOnPlatform` looks for what may come from elsewhere. */
  hasPlatform: boolean;
}

/** Also forgets the archives that nothing uses, so that they are not packed. */
export function checkReferences(specs: Specs, { isStrict, hasPlatform }: Strictness, findings: Findings): void {
  for (const reference of outsideReferences(specs)) {
    const usuallyElsewhere = reference.resource === secrets || reference.resource === configMaps;
    const message = describeMissing(specs, reference, 'in the specs');
    if (reference.isNeeded && isStrict) findings.error(reference.place, message);
    else if (!hasPlatform && !usuallyElsewhere) findings.warning(reference.place, message);
  }
  checkArchiveUse(specs, findings);
  checkPackageUse(specs, findings);
  checkRoutes(specs, findings);
}
