import { text, toggle } from '../../framework/flags.ts';

export const directoryFlag = { specdir: text('folder', 'the spec directory (default: specs)') };

export const locationFlags = {
  ...directoryFlag,
  specignore: text('file', 'names the files that are no specs; it is in the spec directory (default: .specignore)'),
};

export const conflictFlag = {
  allowconflicts: toggle('take over objects of the same name that these specs did not make'),
};
