import type { FunctionDetail } from '../../../src/contract/index.ts';
import { Select } from '../../ui/index.ts';

interface ReleaseSelectProps {
  fn: FunctionDetail;
  value: string;
  hideLabel?: boolean;
  onChange(release: string): void;
}

/** Nothing, for a function that has no release to choose. */
export function ReleaseSelect({ fn, ...field }: ReleaseSelectProps) {
  const names = new Set([...fn.aliases, ...fn.versions, field.value].filter(Boolean));
  if (names.size === 0) return null;
  const options = [...names].map((value) => ({
    value,
    label: fn.aliases.includes(value) ? `${value} (alias)` : value,
  }));
  return <Select {...field} label="Release" options={[{ value: '', label: 'Newest code' }, ...options]} />;
}
