import './styles/tokens.css';
import './styles/base.css';
import { render } from 'preact';
import { startRouter } from './lib/router.tsx';
import { spellOutHiddenCharacters } from './lib/visible-text.ts';
import { App } from './shell/app.tsx';
import { restoreTheme } from './shell/theme.tsx';

spellOutHiddenCharacters();
restoreTheme();
startRouter();
render(<App />, document.getElementById('app') ?? document.body);
