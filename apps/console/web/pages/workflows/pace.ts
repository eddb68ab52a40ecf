/** Kubernetes can neither sort runs nor pick a workflow's, so each look reads them all. The more, the rarer. */
export const runListPaceMs = (read: number): number => Math.min(Math.max(5 * read, 5000), 120_000);
