import { PlatformError } from '@isomer/service/errors';
import type { Finding } from '../check/finding.ts';
import { findingsOf } from '../check/stages.ts';
import { action } from '../framework/command.ts';
import { toggle } from '../framework/flags.ts';
import { outputFlag, show } from '../output/formats.ts';
import { printableLine } from '../output/printable.ts';

function report(findings: readonly Finding[], program: string): string {
  const width = Math.max(...findings.map((finding) => finding.check.length));
  const line = (status: string, name: string, text: string) =>
    `${status.padEnd(7)}  ${name.padEnd(width)}  ${printableLine(text).replaceAll('`isomer ', () => `\`${program} `)}`;
  const linesOf = ({ status, check, message, fix }: Finding) => [
    line(status, check, message),
    ...(fix ? [line('', '', `Fix: ${fix}`)] : []),
  ];
  return findings.flatMap(linesOf).join('\n');
}

export const check = action({
  details:
    'It looks at the platform and at one namespace, changes nothing, and names a fix for each problem. It exits with ' +
    '1 if a check failed. Warnings, and checks that you lack the rights for, do not count.',
  examples: ['check', 'check -n shop -o json', 'check --pre'],
  flags: { pre: toggle('check only that a cluster is fit to install on'), ...outputFlag },
  async run(session, { pre, output }) {
    const { terminal, host } = session;
    const target = await session.target();
    if (pre && target.kind === 'standalone') {
      throw new PlatformError('USAGE', '--pre checks a cluster.', { hint: 'Add --target cluster.' });
    }
    terminal.progress(`Checking ${target.description}, namespace "${target.namespace}".`);
    const findings = await findingsOf(target, host.version, pre);
    const failures = new Set(findings.filter(({ status }) => status === 'failed').map((finding) => finding.check));
    const result = { target: target.kind, namespace: target.namespace, ok: failures.size === 0, findings };
    await show(terminal, output, result, () => report(findings, terminal.program));
    if (!result.ok) throw new PlatformError('CHECK_FAILED', `These checks failed: ${[...failures].join(', ')}.`);
  },
});
