import { workflows } from '@isomer/api';
import { errorCode } from '@isomer/service/errors';
import { command } from '../../framework/command.ts';
import { required, text, toggle } from '../../framework/flags.ts';
import { createAndReport, reportSaved } from '../../resources/commands.ts';
import { emitManifests, manifestFlags, wantsSpec } from '../../resources/manifests.ts';
import { atMostOneOf, usageError } from '../../resources/shared-flags.ts';
import { mustFind, update } from '../../resources/store.ts';
import { Session } from '../../session.ts';
import {
  fileFlag,
  mustBeNamed,
  readWorkflowFile,
  type WorkflowFile,
  warnOfMissingFunctions,
} from '../../workflows/file.ts';
import { openFlag, showGraph } from '../../workflows/graph.ts';
import { workflowKind } from '../../workflows/kinds.ts';

const nameFlag = text('name', "the workflow's name (default: the file's metadata.name)");
const fileFlags = { file: required(fileFlag), name: { ...nameFlag, positional: true } };

/** As in Fission, a namespace in the file outranks -n. */
function ownNamespace({ globals, terminal }: Session, { object, isFloating }: WorkflowFile): string | undefined {
  if (isFloating) return undefined;
  const { namespace } = object.metadata;
  if (globals.namespace && globals.namespace !== namespace) {
    terminal.warn(`The file names namespace "${namespace}", which outranks -n.`);
  }
  return namespace;
}

export const createCommand = command({
  name: 'create',
  summary: 'Create a workflow from a file',
  examples: ['wf create -f order.yaml', 'wf create --name order -f steps.yaml --spec'],
  flags: { ...fileFlags, ...manifestFlags },
  async run(session, flags) {
    const file = mustBeNamed(await readWorkflowFile(session, flags.file, flags.name));
    const namespace = ownNamespace(session, file);
    if (wantsSpec(flags) || flags.dry) {
      const globals = { ...session.globals, ...(namespace && { namespace }) };
      return emitManifests(new Session(session.host, session.terminal, globals), flags, [file.object]);
    }
    const target = await session.targetToChange(namespace);
    file.object.metadata.namespace = target.namespace;
    await warnOfMissingFunctions(target, file);
    await createAndReport(target, workflowKind, file.object);
  },
});

export const updateCommand = command({
  name: 'update',
  summary: "Replace a workflow's definition from a file",
  details: 'Runs that have started keep the definition that they started with.',
  examples: ['wf update -f order.yaml'],
  flags: fileFlags,
  async run(session, flags) {
    const file = mustBeNamed(await readWorkflowFile(session, flags.file, flags.name));
    const target = await session.targetToChange(ownNamespace(session, file));
    await warnOfMissingFunctions(target, file);
    const { metadata, spec } = file.object;
    const saved = await update(target, workflows, metadata.name, (current) => {
      for (const part of ['labels', 'annotations'] as const) {
        if (metadata[part]) current.metadata[part] = { ...current.metadata[part], ...metadata[part] };
      }
      return { ...current, spec };
    });
    reportSaved(target, workflowKind, saved);
  },
});

async function checkOnPlatform(session: Session, file: WorkflowFile): Promise<void> {
  try {
    const target = await session.target();
    await warnOfMissingFunctions({ ...target, namespace: ownNamespace(session, file) ?? target.namespace }, file);
  } catch (error) {
    if (!/^(NOT_RUNNING|NO_KUBECONFIG)$|UNREACHABLE$/.test(errorCode(error) ?? '')) throw error;
    session.terminal.progress('No platform answers, so whether its functions exist was not checked.');
  }
}

export const validate = command({
  name: 'validate',
  summary: "Check a workflow's file, and point at each fault",
  examples: ['wf validate -f order.yaml', 'wf validate -f order.yaml --offline'],
  flags: {
    file: required({ ...fileFlag, positional: true }),
    name: nameFlag,
    offline: toggle('do not ask the platform whether its functions exist'),
  },
  async run(session, flags) {
    const file = await readWorkflowFile(session, flags.file, flags.name);
    if (!flags.offline) await checkOnPlatform(session, file);
    session.terminal.result(`workflow ${file.isNamed ? file.object.metadata.name : flags.file}: valid`);
  },
});

export const graph = command({
  name: 'graph',
  summary: 'Print a workflow as a Mermaid diagram',
  examples: ['wf graph -f order.yaml', 'wf graph --name order --open'],
  flags: { name: text('name', "the workflow's name", { positional: true }), file: fileFlag, ...openFlag },
  async run(session, flags) {
    atMostOneOf(flags, 'name', 'file');
    if (!flags.name && !flags.file) throw usageError('There is no workflow to draw.', 'Give --name or --file.');
    const { metadata, spec } = flags.file
      ? (await readWorkflowFile(session, flags.file)).object
      : await mustFind(await session.target(), workflows, flags.name ?? '');
    await showGraph(session, { title: metadata.name, spec }, flags.open);
  },
});
