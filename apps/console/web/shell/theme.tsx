import { recall, remember } from '../lib/storage.ts';
import { createStore, useStore } from '../lib/store.ts';
import { Button } from '../ui/index.ts';

const THEMES = {
  system: { icon: 'screen', next: 'light' },
  light: { icon: 'sun', next: 'dark' },
  dark: { icon: 'moon', next: 'system' },
} as const;

type Theme = keyof typeof THEMES;
const theme = createStore<Theme>('system');

function apply(chosen: Theme): void {
  document.documentElement.dataset.theme = chosen;
  theme.set(chosen);
}

export function restoreTheme(): void {
  const chosen = recall('theme');
  if (chosen === 'light' || chosen === 'dark') apply(chosen);
}

export function ThemeButton() {
  const current = useStore(theme);
  const { icon, next } = THEMES[current];
  const change = () => {
    remember('theme', next);
    apply(next);
  };
  return (
    <Button variant="quiet" small icon={icon} aria-label={`Theme: ${current}. Change to ${next}`} onClick={change} />
  );
}
