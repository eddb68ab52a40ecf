// One Workflow from a file: a whole manifest, or only its spec.
import { parse } from 'node:path';
import {
  functionAliases,
  functions,
  functionVersions,
  isRecord,
  quote,
  type Resource,
  type Workflow,
  workflows,
} from '@isomer/api';
import { statesOf } from '@isomer/workflow-language';
import { text } from '../framework/flags.ts';
import { readTextInput } from '../input/text.ts';
import { toLabel } from '../resources/names.ts';
import { usageError } from '../resources/shared-flags.ts';
import { listAll } from '../resources/store.ts';
import type { Session } from '../session.ts';
import { parseDocuments, type SpecDocument } from '../specs/documents.ts';
import { Findings, suggestion } from '../specs/findings.ts';
import { WORKFLOW_SPECS } from '../specs/kinds.ts';
import type { Spec } from '../specs/model.ts';
import type { Fields, Path } from '../specs/paths.ts';
import { readObject } from '../specs/read-object.ts';
import type { Target } from '../target/target.ts';

export const fileFlag = text('file', 'a Workflow, or only its spec, as YAML or JSON; - is standard input', {
  short: 'f',
});

export interface WorkflowFile extends Spec<Workflow> {
  /** False if the name is a stand-in. */
  isNamed: boolean;
}

/** The same document, read as if it stood under `spec`. */
function asManifest(document: SpecDocument): SpecDocument & { value: Fields } {
  const fields = Object.entries(document.value as Fields);
  if (fields.some(([key]) => /^(kind|spec)$/i.test(key))) {
    const envelope = fields.map(([key, value]) => [/^(kind|metadata)$/i.test(key) ? key.toLowerCase() : key, value]);
    return { ...document, value: Object.fromEntries(envelope) };
  }
  return {
    ...document,
    value: { spec: document.value },
    placeOf: (path: Path = []) => document.placeOf(path.slice(1)),
    typedAt: (path) => document.typedAt(path.slice(1)),
  };
}

function onlyWorkflowIn(source: string, file: string, findings: Findings) {
  const [first, second] = parseDocuments(source, file, findings);
  if (findings.errors.length > 0) return undefined;
  if (second) {
    const advice = 'Keep one Workflow in the file, or use `isomer spec apply`.';
    return void findings.error(second.placeOf(), `A second document starts here. ${advice}`);
  }
  if (!first || !isRecord(first.value)) {
    const place = first?.placeOf() ?? { file, line: 1, column: 1 };
    return void findings.error(place, 'There is no workflow here. It needs startAt and states.');
  }
  const document = asManifest(first);
  const { kind = workflows.kind } = document.value;
  if (kind === workflows.kind) return document;
  return void findings.error(document.placeOf(['kind']), `The kind is ${quote(String(kind))}. It must be "Workflow".`);
}

/** Prints every finding, and throws if one is an error. `name` outranks the file's. It needs no platform. */
export async function readWorkflowFile(session: Session, path: string, name?: string): Promise<WorkflowFile> {
  const findings = new Findings();
  const file = path === '-' ? 'stdin' : path;
  const document = onlyWorkflowIn(await readTextInput(session.host.streams.stdin, path), file, findings);
  const metadata = isRecord(document?.value.metadata) ? document.value.metadata : {};
  const given = name ?? metadata.name;
  if (document) document.value.metadata = { ...metadata, name: given ?? (toLabel(parse(file).name) || 'workflow') };
  const placement = { namespace: session.namespaceOn(), refusesUnknownFields: true };
  const read = document && readObject(WORKFLOW_SPECS, document, placement, findings);
  findings.report(session.terminal, `${file} has`);
  return { ...(read?.spec as Spec<Workflow>), isNamed: Boolean(given) };
}

export function mustBeNamed(file: WorkflowFile): WorkflowFile {
  if (file.isNamed) return file;
  throw usageError('The workflow has no name.', 'Give --name, or set metadata.name in the file.');
}

/** Only warnings, since functions may be deployed afterwards. */
export async function warnOfMissingFunctions(target: Target, { object, document }: WorkflowFile): Promise<void> {
  const findings = new Findings();
  const kinds: ['name' | 'alias' | 'version', Resource][] = [
    ['name', functions],
    ['alias', functionAliases],
    ['version', functionVersions],
  ];
  for (const [field, resource] of kinds) {
    const users = statesOf(object.spec).filter(({ state }) => state.function?.[field]);
    const known = users.length > 0 ? (await listAll(target, resource)).map(({ metadata }) => metadata.name) : [];
    for (const { name, state, path } of users) {
      const wanted = state.function?.[field] ?? '';
      if (known.includes(wanted)) continue;
      const problem = `State "${name}" names ${resource.kind} "${wanted}", which is not in namespace "${target.namespace}".`;
      const advice = suggestion(wanted, known, 'Create it before a run gets there.');
      findings.warning(document.placeOf(['spec', ...path, 'function', field]), problem + advice);
    }
  }
  findings.report(target.terminal);
}
