type Name = 'csrfToken' | 'namespace' | 'theme';

/** A browser that blocks storage throws on any use of it. The console then works until the next reload. */
const unstored = new Map<Name, string>();

export function recall(name: Name): string | undefined {
  try {
    return unstored.get(name) ?? localStorage.getItem(`isomer.${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(name: Name, value: string): void {
  try {
    localStorage.setItem(`isomer.${name}`, value);
  } catch {
    unstored.set(name, value);
  }
}

/** Tells of changes that other tabs make. */
export function onChangeElsewhere(name: Name, listener: () => void): void {
  addEventListener('storage', ({ key }) => key === `isomer.${name}` && listener());
}
