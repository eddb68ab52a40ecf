import { pageUrl } from '../../lib/router.tsx';
import { useNamespace } from '../../lib/session.ts';

export function FunctionLink({ name }: { name: string }) {
  return <a href={pageUrl(useNamespace(), ['functions', name])}>{name}</a>;
}
