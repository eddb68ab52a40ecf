import type { Environment, Package, Stored } from '@isomer/api';
import type { Tenancy } from '@isomer/controller';
import type { StoredArchive } from '@isomer/protocol/storage';

export interface BuildSource {
  sha256: string;
  /** The name of the file, if the source is not a zip and its name is known. */
  filename: string | undefined;
  /** In base64, or in the namespace's storage. A user's URL or image has been imported already. */
  content: { literal: string } | { archiveId: string };
}

export interface BuildJob {
  /** Ten random hex digits, new for each attempt. */
  id: string;
  pkg: Stored<Package>;
  /** In the Package's namespace. It has a builder image. */
  environment: Stored<Environment>;
  /** The program and its arguments, for no shell. It is never empty. */
  command: readonly string[];
  source: BuildSource;
  /** The most that the result may hold, unpacked. */
  maxBytes: number;
  /** Aborts at the timeout, and when the build is superseded, its tenant is suspended, or the leader's term ends. */
  signal: AbortSignal;
  /** Takes the command's output as it comes, in pieces of any size. The controller bounds it. */
  output(text: string): void;
}

/** Where builds run. The controller decides what is built and when, and keeps the time, the log and the status. */
export interface BuildDriver {
  /**
   * Runs the command on the source under Fission's contract, and stores the result in the Package's namespace.
   * Rejects with a `PlatformError`, whose message and hint end the log: `BUILD_FAILED`, `BUILD_TOO_LARGE` or any other
   * code fails the build, except that `BUILDER_UNAVAILABLE` (a lost pod, say) and storage's passing failures have it
   * tried again. Once `signal` aborts it passes on what output it can still get, ends the work and rejects.
   */
  build(job: BuildJob): Promise<StoredArchive>;
  /** Called when no build is under way any more. */
  close(): Promise<void>;
}

export interface DriverTerm {
  /** Started already. */
  tenancy: Tenancy;
  /** Aborts when this replica stops leading. */
  signal: AbortSignal;
}

/** Called at the start of each term. It clears away what an earlier leader left: those builds start again. */
export type OpenDriver = (term: DriverTerm) => Promise<BuildDriver>;
