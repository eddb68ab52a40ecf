import { printable } from '@isomer/service/printable';
import { type ComponentChildren, Fragment, options } from 'preact';

function visible(children: ComponentChildren): ComponentChildren {
  if (typeof children === 'string') return printable(children);
  return Array.isArray(children) ? children.map(visible) : children;
}

/**
 * From here on, every text in a page has its control characters and reordering marks spelled out. A browser hides
 * the former and obeys the latter, so a file's name or a line of code could read as another.
 */
export function spellOutHiddenCharacters(): void {
  const next = options.vnode;
  options.vnode = (vnode) => {
    if (typeof vnode.type === 'string' || vnode.type === Fragment) vnode.props.children = visible(vnode.props.children);
    next?.(vnode);
  };
}
