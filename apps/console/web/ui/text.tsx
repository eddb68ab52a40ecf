import { printable } from '@isomer/service/printable';
import { useMemo } from 'preact/hooks';
import { formatCount } from '../lib/format.ts';
import { Button } from './button.tsx';
import { toast } from './toast.tsx';

/** Laying out more than this holds a tab for seconds. */
const MAX_SHOWN_CHARACTERS = 512 * 1024;

export function CopyButton({ text, label }: { text: string; label: string }) {
  // Browsers offer the clipboard only over HTTPS and on loopback.
  if (!isSecureContext) return null;
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => toast('Copied.'),
      () => toast('The browser refused to copy. Select the text instead.'),
    );
  return <Button variant="quiet" small icon="copy" aria-label={label} onClick={copy} />;
}

export function Command({ text }: { text: string }) {
  return (
    <div class="command">
      <code>{text}</code>
      <CopyButton text={text} label="Copy the command" />
    </div>
  );
}

/** Users' text. Its lines wrap, unless they are numbered. */
export function TextBlock({ label, text, numbered }: { label: string; text: string; numbered?: boolean }) {
  // Spelled out before the cut, since that lengthens it.
  const whole = useMemo(() => printable(text), [text]);
  const shown = whole.slice(0, MAX_SHOWN_CHARACTERS);
  const numbers = useMemo(
    () => numbered && Array.from(shown.replace(/\n$/, '').split('\n'), (_, index) => index + 1).join('\n'),
    [shown, numbered],
  );
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls, so the keyboard must reach it. */}
      <section class={numbered ? 'text-block numbered' : 'text-block'} aria-label={label} tabIndex={0}>
        {numbers && <div class="line-numbers" aria-hidden="true" data-numbers={numbers} />}
        <pre>{shown}</pre>
      </section>
      {shown.length < whole.length && (
        <p class="text-cut muted">
          These are the first {formatCount(shown.length)} of {formatCount(whole.length)} characters.
        </p>
      )}
    </>
  );
}
