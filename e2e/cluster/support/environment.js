import { TestEnvironment } from 'jest-environment-node';

const MAX_REPORTS_PER_FILE = 3;

/** Adds the cluster's state to a failure, before any hook has cleaned it up. `useNamespace` supplies the report. */
export default class ClusterEnvironment extends TestEnvironment {
  #reports = 0;

  async handleTestEvent({ name, test }) {
    if (name !== 'test_fn_failure' && name !== 'hook_failure') return;
    if (!this.global.describeCluster || ++this.#reports > MAX_REPORTS_PER_FILE) return;
    const report = await this.global.describeCluster();
    process.stderr.write(`\nThe cluster when ${test ? `"${test.name}"` : 'a hook'} failed:\n${report}\n`);
  }
}
