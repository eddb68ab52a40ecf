import { timingSafeEqual } from 'node:crypto';
import type { Secret, Stored } from '@isomer/api';
import type { Tenancy } from '@isomer/controller';
import { MultiMap } from '@isomer/service';
import { type Credential, credentialName, hashKey, type Identity, parseAuth, readCredential } from './credential.ts';

type Entry = Credential & { age: string };

const NO_HASH = '0'.repeat(64);

const identityOf = ({ uuid, subject, name, namespace }: Credential): Identity => ({ uuid, subject, name, namespace });

/** Every credential. An OpenWhisk namespace and a Kubernetes one go together as the oldest credential says. */
export class Keyring {
  readonly #tenancy: Pick<Tenancy, 'serves' | 'keyGenerationOf'>;
  readonly #entries = new Map<string, Entry>();
  readonly #byName = new MultiMap<string>();
  readonly #byNamespace = new MultiMap<string>();

  constructor(tenancy: Pick<Tenancy, 'serves' | 'keyGenerationOf'>) {
    this.#tenancy = tenancy;
  }

  set(objectName: string, object: Stored<Secret> | undefined): void {
    const old = this.#entries.get(objectName);
    if (old) {
      this.#entries.delete(objectName);
      this.#byName.delete(old.name, objectName);
      this.#byNamespace.delete(old.namespace, objectName);
    }
    const credential = object && readCredential(object);
    if (!credential) return;
    this.#entries.set(objectName, { ...credential, age: `${object.metadata.creationTimestamp} ${objectName}` });
    this.#byName.add(credential.name, objectName);
    this.#byNamespace.add(credential.namespace, objectName);
  }

  /** From an `Authorization` header. `auth` is the `uuid:key` that it held. */
  authenticate(header: string | undefined): (Identity & { auth: string }) | undefined {
    const given = parseAuth(Buffer.from(/^basic +(\S+)$/i.exec(header ?? '')?.[1] ?? '', 'base64').toString());
    if (!given) return undefined;
    const entry = this.#entries.get(credentialName(given.uuid));
    const matches = timingSafeEqual(Buffer.from(hashKey(given.key)), Buffer.from(entry?.keySha256 ?? NO_HASH));
    if (!matches || !entry || !this.#works(entry)) return undefined;
    return { ...identityOf(entry), auth: `${given.uuid}:${given.key}` };
  }

  /** Whom a web action of this OpenWhisk namespace runs as. Nobody, once all its credentials are revoked or blocked. */
  ownerOfName(name: string): Identity | undefined {
    return this.#owner(this.#byName.get(name));
  }

  /** The same for a Kubernetes namespace. */
  ownerOfNamespace(namespace: string): Identity | undefined {
    return this.#owner(this.#byNamespace.get(namespace));
  }

  /** The Kubernetes namespaces that some credential opens. */
  namespaces(): string[] {
    const named = new Set(this.#entries.values().map(({ namespace }) => namespace));
    return [...named].filter((namespace) => this.ownerOfNamespace(namespace));
  }

  #owner(objectNames: Iterable<string>): Identity | undefined {
    const entry = this.#current(objectNames).find((each) => this.#works(each));
    return entry && identityOf(entry);
  }

  #works(entry: Entry): boolean {
    const { name, namespace, blocked } = entry;
    if (blocked || !this.#isCurrent(entry) || !this.#tenancy.serves(namespace)) return false;
    return (
      this.#current(this.#byName.get(name))[0]?.namespace === namespace &&
      this.#current(this.#byNamespace.get(namespace))[0]?.name === name
    );
  }

  #isCurrent({ namespace, keyGeneration }: Entry): boolean {
    return keyGeneration === this.#tenancy.keyGenerationOf(namespace);
  }

  /** Oldest first. */
  #current(objectNames: Iterable<string>): Entry[] {
    return [...objectNames]
      .flatMap((objectName) => this.#entries.get(objectName) ?? [])
      .filter((entry) => this.#isCurrent(entry))
      .sort((a, b) => (a.age < b.age ? -1 : 1));
  }
}
