import { tenantMemoryOf } from '../src/index.ts';
import { routes } from './samples.ts';

const MIB = 2 ** 20;
const limited = (name, memory, more) => ({ name, image: `${name}:1`, resources: { limits: { memory } }, ...more });
const limitsOf = ({ containers, initContainers }) =>
  Object.fromEntries(
    [...containers.slice(1), ...initContainers].map(({ name, resources }) => [name, resources?.limits?.memory]),
  );

describe.each(Object.entries(routes))('in %s', (route, podOf) => {
  const hasFetcher = route !== 'a container function';
  const operator = { containers: [{ name: 'agent', image: 'agent:1' }] };
  const podspec = {
    containers: [
      { name: '', resources: { requests: { memory: '1Gi' } } },
      limited('cache', '64Mi'),
      limited('zero', '0'),
    ],
    initContainers: [{ name: 'setup', image: 'setup:1' }, limited('proxy', '32Mi', { restartPolicy: 'Always' })],
  };

  test('each container of the tenant without a memory limit gets the default, and asks for no more', () => {
    const { spec } = podOf(podspec, { operator, defaultMemoryBytes: 256 * MIB });
    expect(spec.containers[0].resources).toEqual({ limits: { memory: '256Mi' }, requests: { memory: '256Mi' } });
    expect(limitsOf(spec)).toEqual({ cache: '64Mi', zero: '256Mi', setup: '256Mi', proxy: '32Mi' });
    expect(tenantMemoryOf(spec, hasFetcher, operator)).toBe((256 + 64 + 256 + 32) * MIB);
  });

  test('none does where there is no default', () => {
    const { spec } = podOf(podspec, { operator });
    expect([spec.containers[0].resources.limits, limitsOf(spec)]).toEqual([
      undefined,
      { cache: '64Mi', proxy: '32Mi' },
    ]);
  });
});
