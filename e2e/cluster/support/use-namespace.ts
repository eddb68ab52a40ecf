import { afterAll, beforeAll } from '@jest/globals';
import { TestNamespace } from './namespace.ts';

/** A namespace that lasts as long as the test file, or the `describe` that this is called in. */
export function useNamespace(topic: string, labels?: Record<string, string>): TestNamespace {
  const namespace = new TestNamespace(topic);
  beforeAll(() => namespace.create(labels));
  afterAll(() => namespace.delete());
  return namespace;
}
