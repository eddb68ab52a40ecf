// Writes the chart's dashboards.
import { mkdir, writeFile } from 'node:fs/promises';
import { DASHBOARDS_FOLDER, dashboardFiles } from '../src/index.ts';

await mkdir(DASHBOARDS_FOLDER, { recursive: true });
for (const { name, text } of dashboardFiles()) await writeFile(new URL(name, DASHBOARDS_FOLDER), text);
