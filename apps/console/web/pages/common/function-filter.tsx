import type { FunctionList } from '../../../src/contract/index.ts';
import { useNamespace } from '../../lib/session.ts';
import { apiUrl } from '../../lib/urls.ts';
import { useData } from '../../lib/use-data.ts';
import { Select } from '../../ui/index.ts';

interface FilterProps {
  value: string;
  onChange(value: string): void;
}

/** A choice among `options`, which also shows a value from the address that is none of them. */
export function Filter({
  label,
  options,
  value,
  onChange,
}: FilterProps & { label: string; options: Iterable<readonly [value: string, label: string]> }) {
  const labels = new Map(options);
  if (!labels.has(value)) labels.set(value, value);
  return (
    <div class="filter">
      <Select
        hideLabel
        label={label}
        value={value}
        onChange={onChange}
        options={Array.from(labels, ([value, label]) => ({ value, label }))}
      />
    </div>
  );
}

export function FunctionFilter(props: FilterProps) {
  const { data } = useData<FunctionList>(apiUrl(['namespaces', useNamespace(), 'functions']));
  const names = data?.functions.map(({ name }) => [name, name] as const) ?? [];
  return <Filter {...props} label="Function" options={[['', 'All functions'], ...names]} />;
}
