import { useEffect, useId, useState } from 'preact/hooks';
import { isNamespaceName } from '../lib/names.ts';
import { Icon } from '../ui/index.ts';

/** Typing narrows the list to what is wanted. */
const MAX_OPTIONS = 100;

interface PickerProps {
  current: string;
  known: readonly string[];
  onFocus(): void;
  onPick(namespace: string): void;
}

/** Takes any name, since a user may have rights in a namespace and none to list namespaces. */
export function NamespacePicker({ current, known, onFocus, onPick }: PickerProps) {
  const id = useId();
  const [open, setOpen] = useState<{ typed?: string; active: number }>();
  const optionsFor = (typed = '') => {
    const text = typed.trim().toLowerCase();
    const matching = known.filter((name) => name !== text && name.includes(text)).slice(0, MAX_OPTIONS);
    if (known.includes(text)) return [text, ...matching];
    return isNamespaceName(text) ? [...matching, text] : matching;
  };
  const options = optionsFor(open?.typed);
  const active = open && options[open.active];
  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: 'nearest' });
  }, [active]);

  const show = () => setOpen({ active: Math.max(0, options.indexOf(current)) });
  const pick = (name: string) => {
    setOpen(undefined);
    onPick(name);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (by && open) setOpen({ ...open, active: (open.active + by + options.length) % (options.length || 1) });
    else if (by) show();
    else if (event.key === 'Enter' && active) pick(active);
    else if (event.key === 'Escape') setOpen(undefined);
    else return;
    event.preventDefault();
  };

  return (
    <div class="namespace-picker field">
      <label class="field-label" for={id}>
        Namespace
      </label>
      <div class="select">
        <input
          id={id}
          class="input"
          type="text"
          role="combobox"
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          aria-autocomplete="list"
          aria-expanded={open !== undefined}
          aria-controls={`${id}-list`}
          aria-activedescendant={active && `${id}-${active}`}
          value={open?.typed ?? current}
          onInput={(event) => setOpen({ typed: event.currentTarget.value, active: 0 })}
          onClick={(event) => {
            if (open) return;
            event.currentTarget.select();
            show();
          }}
          onFocus={onFocus}
          onBlur={() => setOpen(undefined)}
          onKeyDown={onKeyDown}
        />
        <Icon name="down" />
      </div>
      {open && (
        <div
          id={`${id}-list`}
          class="namespace-options"
          role="listbox"
          aria-label="Namespaces"
          tabIndex={-1}
          onMouseDown={(event) => event.preventDefault()}
        >
          {options.map((name) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents: Focus stays in the field, which has the keys.
            <div
              key={name}
              id={`${id}-${name}`}
              role="option"
              tabIndex={-1}
              aria-selected={name === active}
              onClick={() => pick(name)}
            >
              {known.includes(name) ? name : `Open “${name}”`}
            </div>
          ))}
          {options.length === 0 && <p class="muted">A name has lower-case letters, digits and hyphens.</p>}
        </div>
      )}
    </div>
  );
}
