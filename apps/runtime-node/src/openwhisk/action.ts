import {
  ACTION_VARIABLES,
  type ActionDescription,
  type Feeds,
  isParameters,
  mergeParameters,
  type Parameter,
} from '@isomer/protocol/openwhisk';

/** What the Function's variables say of its action. */
export interface Action extends ActionDescription {
  parameters: Parameter[];
  packageParameters: Parameter[];
  feeds: Feeds;
  webSecret: string | undefined;
}

const isParameterList = (value: unknown) => Array.isArray(value) && value.every((one) => typeof one?.key === 'string');
const isDescription = (value: unknown) => isParameters(value) && typeof value.name === 'string';

/** Reads the variables and removes them: they may be too long to pass to a child process. */
export function takeAction(environment: NodeJS.ProcessEnv): Action {
  const read = <T>(name: string, empty: string, isValid: (value: unknown) => boolean, form: string): T => {
    try {
      const value = JSON.parse(environment[name] || empty);
      if (isValid(value)) return value;
    } catch {
      // The parser's message would quote a secret.
    }
    throw new Error(`${name} must be JSON such as ${form}.`);
  };
  const list = (name: string) => read<Parameter[]>(name, '[]', isParameterList, '[{"key":"width","value":64}]');
  const action = {
    ...read<ActionDescription>(ACTION_VARIABLES.action, '', isDescription, '{"name":"/guest/hello"}'),
    parameters: list(ACTION_VARIABLES.parameters),
    packageParameters: list(ACTION_VARIABLES.packageParameters),
    feeds: read<Feeds>(ACTION_VARIABLES.feeds, '{}', isParameters, '{"topic:orders":{"isJSONData":true}}'),
    webSecret: environment[ACTION_VARIABLES.webSecret],
  };
  for (const name of Object.values(ACTION_VARIABLES)) if (name.startsWith('OPENWHISK_')) delete environment[name];
  return action;
}

export function defaultsOf(action: Action, binding?: Parameter[]): Parameter[] {
  return mergeParameters(action.packageParameters, binding, action.parameters);
}

export function initVariables(defaults: Parameter[]): Record<string, string> {
  const textOf = (value: unknown) => (typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value));
  return Object.fromEntries(defaults.filter(({ init }) => init).map(({ key, value = null }) => [key, textOf(value)]));
}
