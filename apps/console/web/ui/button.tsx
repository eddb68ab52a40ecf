import type { ComponentChildren } from 'preact';
import { Icon, type IconName } from './icon.tsx';

export interface ButtonProps {
  variant?: 'primary' | 'danger' | 'quiet' | undefined;
  type?: 'button' | 'submit';
  icon?: IconName | undefined;
  small?: boolean;
  busy?: boolean;
  disabled?: boolean;
  onClick?: (event: MouseEvent) => unknown;
  'aria-label'?: string;
  'aria-expanded'?: boolean;
  'aria-controls'?: string;
  title?: string;
  children?: ComponentChildren;
}

/** A disabled or busy button stays focusable, so that pressing one never drops the keyboard's place. */
export function Button(props: ButtonProps) {
  const { variant, type = 'button', icon, small, busy, disabled, onClick, children, ...rest } = props;
  const isInert = busy || disabled;
  return (
    <button
      title={rest['aria-label']}
      {...rest}
      type={type}
      class={['button', variant, small && 'small', !children && 'icon-only'].filter(Boolean).join(' ')}
      aria-disabled={isInert || undefined}
      onClick={(event) => (isInert ? event.preventDefault() : onClick?.(event))}
    >
      {busy ? <span class="spinner" /> : icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
