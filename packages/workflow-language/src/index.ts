export { chooserFor } from './choice.ts';
export { type Diagram, diagramOf, isAt, STATUS_COLOURS } from './diagram.ts';
export { briefly, describeEvent, ENDINGS, errorOf, stateName, stateOf, wordsFor } from './events.ts';
export {
  branchOf,
  DEFAULT_RUN_TIMEOUT,
  type Machine,
  type PlacedState,
  statesOf,
  type WorkflowSpec,
} from './machine.ts';
export { toMermaid } from './mermaid.ts';
export { INVALID_PATH } from './paths/error.ts';
export { checkPath } from './paths/parse.ts';
export { readPath } from './paths/read.ts';
export { writePath } from './paths/write.ts';
export { type Place, placeOf, progressOf, type StateProgress, type StateStatus } from './progress.ts';
export { hasFinished, holdUpOf, phaseOf, starterOf } from './runs.ts';
export { faultOf, newRunOf, parseDocument } from './starting.ts';
export { type Finding, validateWorkflow } from './validate.ts';
