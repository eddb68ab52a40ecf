import { useState } from 'preact/hooks';
import { Button } from '../../ui/index.ts';

interface CursorPagerProps {
  /** Empty on the first page. */
  cursor: string;
  next: string | undefined;
  onChange(cursor: string): void;
}

/** For a list whose service leads only onward. The way back is the way that was come, or else to the start. */
export function CursorPager({ cursor, next, onChange }: CursorPagerProps) {
  const [cameFrom] = useState(new Map<string, string>());
  if (!cursor && !next) return null;
  const onward = () => {
    if (!next) return;
    cameFrom.set(next, cursor);
    onChange(next);
  };
  return (
    <div class="pager">
      <span />
      <Button small variant="quiet" disabled={!cursor} onClick={() => onChange('')}>
        First page
      </Button>
      <Button
        small
        icon="left"
        aria-label="Previous page"
        disabled={!cursor || !cameFrom.has(cursor)}
        onClick={() => onChange(cameFrom.get(cursor) ?? '')}
      />
      <Button small icon="right" aria-label="Next page" disabled={!next} onClick={onward} />
    </div>
  );
}
