import { chmod } from 'node:fs/promises';

/** Zips a folder to a file beside it that only this user can read, and returns that file's path. */
export async function zipPrivately(folder: string): Promise<string> {
  const zip = `${folder}.zip`;
  await (await import('@isomer/archive')).packDirectory(folder, {}, zip);
  await chmod(zip, 0o600);
  return zip;
}
