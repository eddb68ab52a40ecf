import { expect, test } from '@jest/globals';
import { servedNamespaces } from '../src/index.ts';

const ALL = ['default', 'team', 'fission', 'kube-system'];

test.each([
  [[], undefined, ALL],
  [[], 'fission', ['default', 'team']],
  [['team', 'fission'], 'fission', ['team', 'fission']],
])('with %j listed and the platform in %s, %j are served', (FISSION_RESOURCE_NAMESPACES, POD_NAMESPACE, served) => {
  expect(ALL.filter(servedNamespaces({ FISSION_RESOURCE_NAMESPACES, POD_NAMESPACE }))).toEqual(served);
});
