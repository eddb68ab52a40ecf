// A server in a process of its own, for tests that kill it. It prints its kubeconfig as one line of JSON.
import { silentLogger } from '@isomer/service';
import { startEmbeddedApi } from '../../src/index.ts';

const { kubeconfig } = await startEmbeddedApi({ directory: process.argv[2], log: silentLogger });
console.log(JSON.stringify(kubeconfig));
process.stdin.on('end', () => process.exit()).resume();
