/** An object's name may have dots and 253 characters; a container's may not. */
export function containerName(objectName: string): string {
  return objectName.replaceAll('.', '-').slice(0, 63).replace(/-+$/, '');
}
