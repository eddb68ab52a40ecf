import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';
import { useAction } from '../lib/use-action.ts';
import { Button } from './button.tsx';
import { ErrorNotice } from './states.tsx';

interface ConfirmDialogProps {
  title: string;
  confirmLabel: string;
  danger?: boolean;
  /** If it throws, the dialog stays open and shows why. */
  onConfirm(): Promise<unknown>;
  onClose(): void;
  children?: ComponentChildren;
}

/** A double click on what opens the dialog may end on its button. */
const ignoreSecondClick = (event: MouseEvent) => event.detail > 1 && event.preventDefault();

/** Open for as long as it is rendered. Focus starts on its first field or on Cancel, and then goes back. */
export function ConfirmDialog({ title, confirmLabel, danger, onConfirm, onClose, children }: ConfirmDialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  const action = useAction(onConfirm);

  useLayoutEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    // Back and Forward may change the page's filter, and with it what would be confirmed.
    addEventListener('popstate', onClose);
    return () => {
      removeEventListener('popstate', onClose);
      queueMicrotask(() => {
        const isThere = opener instanceof HTMLElement && opener.isConnected;
        (isThere ? opener : document.querySelector('h1'))?.focus();
      });
    };
  }, []);

  const confirm = async (event: Event) => {
    event.preventDefault();
    if (await action.run()) onClose();
  };
  return (
    <dialog
      ref={dialog}
      class="dialog"
      aria-labelledby={`${id}-title`}
      aria-describedby={`${id}-text`}
      onCancel={(event) => action.busy && event.preventDefault()}
      onClose={onClose}
    >
      <form class="stack" onSubmit={confirm}>
        <h2 id={`${id}-title`}>{title}</h2>
        <div id={`${id}-text`}>{children}</div>
        <ErrorNotice error={action.error} />
        <div class="row">
          <Button disabled={action.busy} onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" variant={danger ? 'danger' : 'primary'} busy={action.busy} onClick={ignoreSecondClick}>
            {confirmLabel}
          </Button>
        </div>
      </form>
    </dialog>
  );
}
