export const each = (names: string, hint: string) => Object.fromEntries(names.split(' ').map((name) => [name, hint]));

/** What users of Fission and of similar tools type, and what to do instead. Remove a name when its command arrives. */
export const absent: Readonly<Record<string, string>> = {
  ...each('start serve', 'Run the platform with `isomer up`.'),
  ...each('down stop', 'Press Ctrl-C where `isomer up` runs, or send SIGTERM to the pid that `isomer status` prints.'),
  ...each('logs log', 'Use `isomer fn logs NAME`.'),
  ...each('invoke call test', 'Use `isomer fn test NAME`.'),
  ...each('history calls invocations', 'Use `isomer activation list`.'),
  result: 'Use `isomer fn result ID`.',
  publish: 'Use `isomer fn publish NAME`.',
  versions: 'Use `isomer fn versions NAME`.',
  rollback: 'Use `isomer fn rollback NAME --alias ALIAS`.',
  dlq: 'Use `isomer fn dlq list`.',
  state: 'Use `isomer fn state list NAME`.',
  ...each('list ls', 'Use `isomer fn list` or `isomer route list`.'),
  ...each(
    'delete rm undeploy',
    'Use `isomer route delete NAME`, `isomer fn delete NAME` and `isomer pkg delete --orphan`.',
  ),
  ...each('doctor diagnose', 'Use `isomer check`.'),
  apply: 'Use `isomer spec apply`.',
  runs: 'Use `isomer wf runs list`.',
};
