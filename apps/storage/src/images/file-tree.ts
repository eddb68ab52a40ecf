/** A file's bytes are a range of the pull's one spool file, so no name from an image ever becomes a path on disk. */
export interface FileNode {
  type: 'file';
  start: number;
  size: number;
  executable: boolean;
}
export type Leaf = FileNode | { type: 'link'; target: string };

interface Folder {
  type: 'folder';
  children: Map<string, Node>;
}
/** `layer` is the last one that wrote the node, or anything below it. */
type Node = (Leaf | Folder) & { layer: number };

const WHITEOUT = '.wh.';
const OPAQUE = '.wh..wh..opq';

const newFolder = (layer: number): Folder & Node => ({ type: 'folder', children: new Map(), layer });

/** The files of an image as its layers are laid over one another. A path is a list of names. */
export class FileTree {
  /** Nodes ever made, those since removed included. */
  made = 0;
  readonly #root = newFolder(0);
  #layer = 0;

  nextLayer(): void {
    this.#layer++;
  }

  /** Returns false if `path` is no whiteout. A whiteout hides lower layers only, wherever it comes in its own. */
  applyWhiteout(path: readonly string[]): boolean {
    const name = path.at(-1) ?? '';
    if (!name.startsWith(WHITEOUT)) return false;
    const folder = this.#folderAt(path.slice(0, -1));
    for (const hidden of name === OPAQUE ? [...folder.children.keys()] : [name.slice(WHITEOUT.length)]) {
      this.#dropOlder(folder, hidden);
    }
    return true;
  }

  addFolder(path: readonly string[]): void {
    this.#folderAt(path);
  }

  add(path: readonly string[], leaf: Leaf): void {
    this.made++;
    this.#folderAt(path.slice(0, -1)).children.set(path.at(-1) ?? '', { ...leaf, layer: this.#layer });
  }

  at(path: readonly string[]): Leaf | Folder | undefined {
    let node: Node | undefined = this.#root;
    for (const name of path) node = node?.type === 'folder' ? node.children.get(name) : undefined;
    return node;
  }

  /** The files, links and empty folders below `path`, sorted, and named from there. */
  *entries(path: readonly string[]): Generator<[name: string, Leaf | { type: 'folder' }]> {
    const start = this.at(path);
    if (start?.type === 'folder') yield* this.#walk(start, '');
  }

  *#walk(folder: Folder, prefix: string): Generator<[string, Leaf | Folder]> {
    for (const [name, node] of [...folder.children].sort(([a], [b]) => (a < b ? -1 : 1))) {
      if (node.type === 'folder' && node.children.size > 0) yield* this.#walk(node, `${prefix}${name}/`);
      else yield [prefix + name, node];
    }
  }

  #dropOlder(folder: Folder, name: string): void {
    const node = folder.children.get(name);
    if (node && node.layer < this.#layer) folder.children.delete(name);
    else if (node?.type === 'folder') for (const child of [...node.children.keys()]) this.#dropOlder(node, child);
  }

  #folderAt(path: readonly string[]): Folder {
    let folder: Folder = this.#root;
    for (const name of path) {
      const known: Node | undefined = folder.children.get(name);
      const child: Folder & Node = known?.type === 'folder' ? known : newFolder(this.#layer);
      if (child !== known) {
        folder.children.set(name, child);
        this.made++;
      }
      child.layer = this.#layer;
      folder = child;
    }
    return folder;
  }
}
