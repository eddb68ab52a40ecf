import { TestEnvironment } from 'jest-environment-node';
import { kubeconfig } from './target.ts';

const MAX_REPORTS_PER_FILE = 3;

/** Adds the cluster's state to a failure, before any hook has cleaned it up. `useNamespace` supplies the report. */
export default class ClusterEnvironment extends TestEnvironment {
  #reports = 0;

  async setup() {
    await super.setup();
    // No test may reach the user's own cluster, or pass on the embedded API in place of a real one.
    const named = kubeconfig();
    Object.assign(process.env, { KUBECONFIG: named, ISOMER_CONFORMANCE_KUBECONFIG: named });
  }

  async teardown() {
    delete globalThis.describeCluster;
    await super.teardown();
  }

  async handleTestEvent({ name, test }) {
    if (name !== 'test_fn_failure' && name !== 'hook_failure') return;
    if (!globalThis.describeCluster || ++this.#reports > MAX_REPORTS_PER_FILE) return;
    const report = await globalThis.describeCluster();
    process.stderr.write(`\nThe cluster when ${test ? `"${test.name}"` : 'a hook'} failed:\n${report}\n`);
  }
}
