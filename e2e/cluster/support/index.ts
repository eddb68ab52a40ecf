export * from './commands.ts';
export * from './namespace.ts';
export * from './network.ts';
export * from './target.ts';
export * from './use-namespace.ts';
