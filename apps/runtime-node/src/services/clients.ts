export { FunctionsClient } from './functions.ts';
export { StateClient } from './state.ts';
