import type { LazyCommand } from '../framework/command.ts';

/** To add a command or a group, write its module and list it here. `resources/commands.ts` has the common verbs. */
export const commands: readonly LazyCommand[] = [
  {
    name: 'up',
    summary: 'Run the platform on this machine',
    load: async () => (await import('./up.ts')).up,
  },
  {
    name: 'status',
    summary: 'Say what runs where',
    load: async () => (await import('./status.ts')).status,
  },
  {
    name: 'console',
    summary: 'Open the web console, signed in',
    load: async () => (await import('./console.ts')).consoleCommand,
  },
  {
    name: 'check',
    summary: 'Diagnose the platform, and name a fix for each problem',
    load: async () => (await import('./check.ts')).check,
  },
  {
    name: 'deploy',
    summary: 'Deploy a file or a folder, and print its URL',
    load: async () => (await import('./deploy.ts')).deploy,
  },
  {
    name: 'spec',
    aliases: ['specs'],
    summary: 'Keep functions and triggers in YAML files, and apply them',
    load: async () => (await import('./spec/index.ts')).spec,
  },
  {
    name: 'secret',
    aliases: ['secrets'],
    summary: 'Set, list and remove secrets',
    load: async () => (await import('./secret.ts')).secret,
  },
  {
    name: 'function',
    aliases: ['fn'],
    summary: 'Manage and call functions, and read their logs',
    load: async () => (await import('./function/index.ts')).functionCommands,
  },
  {
    name: 'httptrigger',
    aliases: ['route', 'ht'],
    summary: 'Manage the routes that lead to functions',
    load: async () => (await import('./route.ts')).route,
  },
  {
    name: 'alias',
    aliases: ['aliases'],
    summary: "Manage the names that stand for functions' versions",
    load: async () => (await import('./alias.ts')).alias,
  },
  {
    name: 'canary',
    aliases: ['canary-config'],
    summary: 'Roll out new code step by step, and back by itself',
    load: async () => (await import('./canary.ts')).canary,
  },
  {
    name: 'mqtrigger',
    aliases: ['mqt'],
    summary: 'Manage the triggers that call functions with the messages of topics',
    load: async () => (await import('./mqtrigger.ts')).mqtrigger,
  },
  {
    name: 'timetrigger',
    aliases: ['tt', 'timer'],
    summary: 'Manage the triggers that call functions on a schedule',
    load: async () => (await import('./timetrigger.ts')).timetrigger,
  },
  {
    name: 'watch',
    aliases: ['w'],
    summary: 'Manage the triggers that call functions when Kubernetes objects change',
    load: async () => (await import('./watch.ts')).watch,
  },
  {
    name: 'topic',
    aliases: ['topics'],
    summary: 'Publish to a topic, or look at its newest events',
    load: async () => (await import('./topic.ts')).topic,
  },
  {
    name: 'workflow',
    aliases: ['wf', 'workflows'],
    summary: 'Join functions into durable workflows, and follow their runs',
    load: async () => (await import('./workflow/index.ts')).workflow,
  },
  {
    name: 'environment',
    aliases: ['env'],
    summary: 'Manage the runtimes that functions run in',
    load: async () => (await import('./environment.ts')).environment,
  },
  {
    name: 'package',
    aliases: ['pkg'],
    summary: "Manage functions' code",
    load: async () => (await import('./package.ts')).packageCommands,
  },
  {
    name: 'archive',
    aliases: ['ar'],
    summary: 'Upload, list and fetch the files that hold large packages',
    load: async () => (await import('./archive.ts')).archive,
  },
  {
    name: 'apikey',
    aliases: ['apikeys'],
    summary: 'Create, list and revoke the keys that callers of functions show',
    load: async () => (await import('./apikey.ts')).apikey,
  },
  {
    name: 'openwhisk',
    summary: "Manage the credentials of OpenWhisk's clients",
    load: async () => (await import('./openwhisk.ts')).openwhisk,
  },
  {
    name: 'tenant',
    aliases: ['tenants'],
    summary: "Onboard customers' namespaces, limit them, and hand over or erase their data",
    load: async () => (await import('./tenant/index.ts')).tenant,
  },
  {
    name: 'activation',
    aliases: ['activations'],
    summary: 'Find past calls, with their errors and log lines',
    load: async () => (await import('./billing/activation.ts')).activation,
  },
  {
    name: 'usage',
    summary: "Show each function's calls, compute time and charges",
    load: async () => (await import('./billing/usage.ts')).usage,
  },
  {
    name: 'invoice',
    aliases: ['invoices'],
    summary: 'List and print invoices',
    load: async () => (await import('./billing/invoice.ts')).invoice,
  },
  {
    name: 'credit',
    aliases: ['credits'],
    summary: 'Give and list credits',
    load: async () => (await import('./billing/credit.ts')).credit,
  },
  {
    name: 'plan',
    aliases: ['plans'],
    summary: 'Manage price plans',
    load: async () => (await import('./billing/plan.ts')).plan,
  },
  {
    name: 'billing',
    summary: "See what billing lacks, and look into the gateway's logs",
    load: async () => (await import('./billing/index.ts')).billing,
  },
  {
    name: 'migrate',
    summary: 'Bring functions over from OpenWhisk',
    load: async () => (await import('./migrate/index.ts')).migrate,
  },
  {
    name: 'rotate-keys',
    summary: "Replace a cluster's master key, and every key that derives from it",
    load: async () => (await import('./rotate-keys.ts')).rotateKeys,
  },
  {
    name: 'token',
    summary: 'Get a token for a router that requires one',
    load: async () => (await import('./token.ts')).token,
  },
  {
    name: 'completion',
    summary: "Print a script that completes commands, flags and objects' names in a shell",
    load: async () => (await import('./completion.ts')).completion,
  },
  {
    name: 'support',
    summary: 'Collect a bundle for whoever helps with a problem',
    load: async () => (await import('./support.ts')).support,
  },
  {
    name: 'version',
    summary: 'Print the versions of this command and of the platform',
    load: async () => (await import('./version.ts')).version,
  },
];
