export { type Spool, type SpoolOptions, type SpoolSettings, spoolSettings } from './contract.ts';
export { openSpool } from './spool.ts';
