import type { ComponentChildren } from 'preact';
import { useEffect, useId, useRef } from 'preact/hooks';
import { Icon } from './icon.tsx';

interface FieldProps<T = string> {
  label: string;
  hideLabel?: boolean;
  value: T;
  onChange(value: T): void;
}

interface ChoiceProps<T extends string> extends Omit<FieldProps<T>, 'onChange'> {
  onChange(value: NoInfer<T>): void;
  options: readonly { value: T; label: string }[];
}

function Field(props: { label: string; hideLabel?: boolean | undefined; children(id: string): ComponentChildren }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id} class={props.hideLabel ? 'visually-hidden' : 'field-label'}>
        {props.label}
      </label>
      {props.children(id)}
    </div>
  );
}

const VERBATIM = { autocomplete: 'off', autocapitalize: 'off', spellcheck: false } as const;

interface TextFieldProps extends FieldProps {
  type?: 'text' | 'password' | 'datetime-local';
  placeholder?: string;
  mono?: boolean;
}

export function TextField({ label, hideLabel, value, onChange, type = 'text', placeholder, mono }: TextFieldProps) {
  return (
    <Field label={label} hideLabel={hideLabel}>
      {(id) => (
        <input
          {...VERBATIM}
          id={id}
          class={mono ? 'input mono' : 'input'}
          // Preact's types want to know which of these it is, to tell the roles that it may have.
          type={type as 'text'}
          value={value}
          placeholder={placeholder}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}

export function TextArea(props: FieldProps & { rows: number; placeholder?: string; disabled?: boolean }) {
  const { label, hideLabel, onChange, ...rest } = props;
  return (
    <Field label={label} hideLabel={hideLabel}>
      {(id) => (
        <textarea
          {...VERBATIM}
          {...rest}
          id={id}
          class="input mono"
          onInput={(event) => onChange(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}

/** The key `/` leads to it from anywhere on its page. */
export function SearchField({ label, value, onChange, placeholder = label }: FieldProps & { placeholder?: string }) {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focus = (event: KeyboardEvent) => {
      const isTyping = event.target instanceof Element && event.target.closest('input, textarea, select, dialog');
      if (event.key !== '/' || isTyping || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      input.current?.focus();
    };
    addEventListener('keydown', focus);
    return () => removeEventListener('keydown', focus);
  }, []);
  return (
    <div class="search">
      <Icon name="search" />
      <input
        {...VERBATIM}
        ref={input}
        class="input"
        type="search"
        aria-label={label}
        aria-keyshortcuts="/"
        placeholder={placeholder}
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
      {value === '' && <kbd>/</kbd>}
    </div>
  );
}

export function Select<T extends string>({ label, hideLabel, value, onChange, options }: ChoiceProps<T>) {
  return (
    <Field label={label} hideLabel={hideLabel}>
      {(id) => (
        <div class="select">
          <select id={id} class="input" value={value} onChange={(event) => onChange(event.currentTarget.value as T)}>
            {options.map((option) => (
              <option key={option.value} value={option.value}>
                {option.label}
              </option>
            ))}
          </select>
          <Icon name="down" />
        </div>
      )}
    </Field>
  );
}

/** A few choices, all in sight. They are radio buttons, so the arrow keys move between them. */
export function Segmented<T extends string>({ label, value, onChange, options }: ChoiceProps<T>) {
  const name = useId();
  return (
    <div class="segmented" role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={option.value}>
          <input type="radio" name={name} checked={option.value === value} onChange={() => onChange(option.value)} />
          {option.label}
        </label>
      ))}
    </div>
  );
}

export function Checkbox(props: { label: string; hideLabel?: boolean; checked: boolean; onChange(on: boolean): void }) {
  return (
    <label class="checkbox">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      <span class={props.hideLabel ? 'visually-hidden' : undefined}>{props.label}</span>
    </label>
  );
}
