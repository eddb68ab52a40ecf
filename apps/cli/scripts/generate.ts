// Writes docs/cli-reference.md.
import { writeFile } from 'node:fs/promises';
import { REFERENCE_FILE, renderReference } from './reference.ts';

await writeFile(REFERENCE_FILE, await renderReference());
