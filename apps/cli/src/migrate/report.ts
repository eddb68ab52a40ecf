import type { NamespacePlan, Remark } from '@isomer/openwhisk/migrate';
import { printableLine } from '../output/printable.ts';
import { counted } from '../output/wording.ts';

/** In one order whatever the order of reading, and each once. */
export function sortRemarks(remarks: readonly Remark[]): Remark[] {
  const byLine = new Map(
    remarks.map((remark) => [`${Number(!remark.isLeftOut)} ${remark.subject} ${remark.text}`, remark]),
  );
  return [...byLine].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, remark]) => remark);
}

export function describePlan({ name, namespace, units, keys }: NamespacePlan): string {
  const routes = units.flatMap(({ objects }) => objects).filter(({ kind }) => kind === 'HTTPTrigger');
  const types = [...units.map(({ type }) => type).sort(), ...routes.map(() => 'route'), ...keys.map(() => 'key')];
  const counts = [...Map.groupBy(types, (type) => type)].map(([type, all]) => counted(all.length, type));
  return `${name} goes to namespace ${namespace}: ${counts.join(', ') || 'nothing in it'}.`;
}

const asText = (text: string) => printableLine(text).replace(/[\\*_[\]<>&|]/g, '\\$&');

export function reportOf(plans: readonly NamespacePlan[], remarks: readonly Remark[]): string {
  const section = (title: string, lines: string[]) =>
    `\n## ${title}\n\n${lines.map((line) => `- ${asText(line)}`).join('\n') || 'Nothing.'}\n`;
  const linesOf = (isLeftOut: boolean) =>
    remarks.filter((remark) => remark.isLeftOut === isLeftOut).map(({ subject, text }) => `${subject}: ${text}`);
  return [
    '# Migration from OpenWhisk\n',
    section('Carried over', plans.map(describePlan)),
    section('Left out', linesOf(true)),
    section('To check', linesOf(false)),
  ].join('');
}
