// Writes the chart's CRDs and admission policies.
import { writeFile } from 'node:fs/promises';
import { chartFiles } from './chart-files.ts';

for (const { file, text } of chartFiles()) await writeFile(file, text);
