// Runs each test file with jest-circus, but has Node load it. Jest's own loader compiles and evaluates every library and
// source file again for each test file, in a new context that V8 must warm up again. Here a worker does that once.
import { createRequire, enableCompileCache, registerHooks } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import circus from 'jest-circus/runner';

const ROOT = new URL('.', import.meta.url).href;
/** Tests and their support are evaluated anew for each test file, since they keep state and add hooks. These are not. */
const SHARED = /(^|\/)node_modules\/|^(apps|packages)\/[^/]+\/src\//;
const GLOBALS = 'isomer:jest-globals';

const require = createRequire(import.meta.url);
let fileNumber = 0;

/** What `@jest/globals` gives the file that is running. */
export let globals;

enableCompileCache(join(import.meta.dirname, 'node_modules/.cache/isomer/compiled'));
registerHooks({
  resolve(specifier, context, next) {
    if (specifier === '@jest/globals') return { url: `${GLOBALS}?file=${fileNumber}`, shortCircuit: true };
    if (context.parentURL?.startsWith(GLOBALS)) return next(specifier, { ...context, parentURL: ROOT });
    const resolved = next(specifier, context);
    const { url } = resolved;
    const isFresh = url.startsWith(ROOT) && url !== import.meta.url && !SHARED.test(url.slice(ROOT.length));
    return isFresh ? { ...resolved, url: `${url}?file=${fileNumber}` } : resolved;
  },
  load(url, context, next) {
    if (!url.startsWith(GLOBALS)) return next(url, context);
    const source = `import { globals } from '${import.meta.url}'; export const { ${Object.keys(globals)} } = globals;`;
    return { format: 'module', source, shortCircuit: true };
  },
});

/** The part of the `jest` object that needs no loader. Tests move a `ManualClock`, so there are no fake timers. */
function jestObject(mocker) {
  return {
    fn: mocker.fn.bind(mocker),
    spyOn: mocker.spyOn.bind(mocker),
    restoreAllMocks: mocker.restoreAllMocks.bind(mocker),
    setTimeout(ms) {
      globalThis[Symbol.for('TEST_TIMEOUT_SYMBOL')] = ms;
    },
  };
}

/** What jest-circus asks of jest's loader. */
function loader(jest) {
  return {
    // Evaluating jest-circus again gives it a new state.
    requireInternalModule(path) {
      delete require.cache[path];
      delete globalThis[Symbol.for('EVENT_HANDLERS')];
      return require(path);
    },
    requireModule: require,
    setGlobalsForRuntime(given) {
      globals = { ...given, jest };
    },
    unstable_shouldLoadAsEsm: () => true,
    unstable_importModule: (path) => import(pathToFileURL(path)),
    enterTestCode() {},
    leaveTestCode() {},
  };
}

/** Gives a function that puts back the properties that `object` has now, and takes away any others. */
function remember(object) {
  const before = { ...object };
  return () => {
    for (const name of Object.keys(object)) if (!Object.hasOwn(before, name)) delete object[name];
    Object.assign(object, before);
  };
}

export default async function runFile(globalConfig, config, environment, _runtime, path, sendMessage) {
  fileNumber++;
  const jest = jestObject(new environment.moduleMocker.constructor(globalThis));
  const [restoreVariables, { console }] = [remember(process.env), globalThis];
  Object.assign(globalThis, config.globals, { jest, console: environment.global.console });
  jest.setTimeout(undefined);
  try {
    const host = { global: globalThis, handleTestEvent: environment.handleTestEvent?.bind(environment) };
    return await circus.default(globalConfig, config, host, loader(jest), path, sendMessage);
  } finally {
    jest.restoreAllMocks();
    restoreVariables();
    for (const name of Object.keys(config.globals)) delete globalThis[name];
    globalThis.console = console;
  }
}
