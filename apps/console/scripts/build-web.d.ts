import type { Assets } from '../src/assets/index.ts';

export function buildWeb(): Promise<Assets>;
